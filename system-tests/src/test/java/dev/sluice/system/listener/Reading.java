package dev.sluice.system.listener;

import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.specific.SpecificRecordBase;

/** What Avro's compiler generates, less the conveniences. */
public class Reading extends SpecificRecordBase {

	public static final Schema SCHEMA$ = SchemaBuilder.record("Reading")
		.namespace(Reading.class.getPackageName())
		.fields()
		.requiredDouble("celsius")
		.endRecord();

	private double celsius;

	@Override
	public Schema getSchema() {
		return SCHEMA$;
	}

	@Override
	public Object get(int field) {
		return this.celsius;
	}

	@Override
	public void put(int field, Object value) {
		this.celsius = (Double) value;
	}

}
