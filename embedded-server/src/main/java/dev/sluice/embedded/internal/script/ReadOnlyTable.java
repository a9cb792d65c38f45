package dev.sluice.embedded.internal.script;

import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;

/** A table that scripts share, and so may not change. */
final class ReadOnlyTable extends LuaTable {

	private final boolean sealed;

	ReadOnlyTable(LuaValue contents, @Nullable LuaValue metatable) {
		Values.forEach(contents, this::rawset);
		super.setmetatable(metatable);
		this.sealed = true;
	}

	/** Changes a value on the server's behalf. */
	void replace(String key, LuaValue value) {
		super.rawset(LuaValue.valueOf(key), value);
	}

	@Override
	public void rawset(int key, LuaValue value) {
		checkWritable();
		super.rawset(key, value);
	}

	@Override
	public void rawset(LuaValue key, LuaValue value) {
		checkWritable();
		super.rawset(key, value);
	}

	@Override
	public LuaValue setmetatable(LuaValue metatable) {
		checkWritable();
		return super.setmetatable(metatable);
	}

	private void checkWritable() {
		if (this.sealed) {
			throw new LuaError("Attempt to modify a readonly table");
		}
	}

}
