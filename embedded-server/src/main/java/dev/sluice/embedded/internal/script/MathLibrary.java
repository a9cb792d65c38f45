package dev.sluice.embedded.internal.script;

import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** Lua 5.1's {@code math}, and the {@code bit} library that Redis adds. */
final class MathLibrary {

	private final LuaTable math = new LuaTable();

	private final LuaTable bit = new LuaTable();

	private final Random random = new Random();

	void install(LuaTable globals) {
		Map.<String, DoubleUnaryOperator>of("abs", Math::abs, "ceil", Math::ceil, "floor", Math::floor, "sqrt",
				Math::sqrt, "exp", Math::exp, "log", Math::log, "log10", Math::log10, "deg", Math::toDegrees, "rad",
				Math::toRadians)
			.forEach(this::unary);
		Map.<String, DoubleUnaryOperator>of("sin", Math::sin, "cos", Math::cos, "tan", Math::tan, "asin", Math::asin,
				"acos", Math::acos, "atan", Math::atan, "sinh", Math::sinh, "cosh", Math::cosh, "tanh", Math::tanh)
			.forEach(this::unary);
		Map.<String, DoubleBinaryOperator>of("min", Math::min, "max", Math::max, "pow", Math::pow, "atan2", Math::atan2,
				"fmod", (a, b) -> a % b, "mod", (a, b) -> a % b, "ldexp", (a, b) -> Math.scalb(a, (int) b))
			.forEach(this::folding);
		this.math.set("huge", Double.POSITIVE_INFINITY);
		this.math.set("pi", Math.PI);
		this.math.set("modf", Values.function((in) -> {
			double fraction = in.checkdouble(1) % 1;
			return LuaValue.varargsOf(LuaValue.valueOf(in.checkdouble(1) - fraction), LuaValue.valueOf(fraction));
		}));
		this.math.set("random", Values.function(this::random));
		this.math.set("randomseed", Values.function((in) -> {
			this.random.setSeed(in.checklong(1));
			return LuaValue.NONE;
		}));
		globals.set("math", new ReadOnlyTable(this.math, null));
		installBit(globals);
	}

	private void installBit(LuaTable globals) {
		Map.<String, IntBinaryOperator>of("band", (a, b) -> a & b, "bor", (a, b) -> a | b, "bxor", (a, b) -> a ^ b,
				"lshift", (a, b) -> a << b, "rshift", (a, b) -> a >>> b, "arshift", (a, b) -> a >> b, "rol",
				Integer::rotateLeft, "ror", Integer::rotateRight)
			.forEach((name, operator) -> this.bit.set(name, Values.function((in) -> LuaValue
				.valueOf(IntStream.rangeClosed(2, in.narg()).map((i) -> bits(in, i)).reduce(bits(in, 1), operator)))));
		Map.<String, IntUnaryOperator>of("tobit", (a) -> a, "bnot", (a) -> ~a, "bswap", Integer::reverseBytes)
			.forEach((name, operator) -> this.bit.set(name,
					Values.function((in) -> LuaValue.valueOf(operator.applyAsInt(bits(in, 1))))));
		this.bit.set("tohex", Values.function((in) -> {
			long digits = in.optint(2, 8);
			HexFormat format = (digits < 0) ? HexFormat.of().withUpperCase() : HexFormat.of();
			return LuaValue.valueOf(format.toHexDigits(bits(in, 1), (int) Math.min(8, Math.abs(digits))));
		}));
		globals.set("bit", new ReadOnlyTable(this.bit, null));
	}

	private static int bits(Varargs in, int index) {
		return (int) (long) Math.rint(in.checkdouble(index));
	}

	private void unary(String name, DoubleUnaryOperator operator) {
		this.math.set(name, Values.function((in) -> LuaValue.valueOf(operator.applyAsDouble(in.checkdouble(1)))));
	}

	private void folding(String name, DoubleBinaryOperator operator) {
		this.math.set(name, Values.function((in) -> LuaValue.valueOf(
				IntStream.rangeClosed(2, in.narg()).mapToDouble(in::checkdouble).reduce(in.checkdouble(1), operator))));
	}

	private Varargs random(Varargs in) {
		if (in.narg() == 0) {
			return LuaValue.valueOf(this.random.nextDouble());
		}
		long low = (in.narg() > 1) ? in.checkint(1) : 1;
		long high = in.checkint(Math.min(2, in.narg()));
		if (low > high) {
			throw new LuaError("bad argument #" + in.narg() + " to 'random' (interval is empty)");
		}
		return LuaValue.valueOf((double) this.random.nextLong(low, high + 1));
	}

}
