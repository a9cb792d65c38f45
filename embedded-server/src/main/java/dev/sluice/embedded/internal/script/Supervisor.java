package dev.sluice.embedded.internal.script;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

import org.luaj.vm2.Lua;
import org.luaj.vm2.LuaClosure;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Prototype;
import org.luaj.vm2.Varargs;
import org.luaj.vm2.lib.DebugLib;

/**
 * Sees every instruction of a running script. It enforces the limits on time, memory and
 * call depth, knows the current line for error messages, and has numbers joined to
 * strings as Lua 5.1 does it.
 */
final class Supervisor extends DebugLib {

	private static final int MAX_CALL_DEPTH = 1000;

	private static final int CHECK_INTERVAL = 1024;

	private final List<Frame> frames = new ArrayList<>();

	private long deadline;

	private long timeLimit;

	private long memoryLimit;

	private long allocated;

	private int steps;

	private int currentLine;

	/** A time limit of zero is none. */
	void start(long timeLimitMillis, long memoryLimit) {
		this.frames.clear();
		this.timeLimit = timeLimitMillis;
		this.deadline = System.nanoTime()
				+ Math.min(TimeUnit.MILLISECONDS.toNanos((timeLimitMillis > 0) ? timeLimitMillis : Long.MAX_VALUE),
						Long.MAX_VALUE / 2);
		this.memoryLimit = memoryLimit;
		this.allocated = 0;

	}

	/** Counts a unit of work, and ends the script when its time is up. */
	void step() {
		if (++this.steps % CHECK_INTERVAL == 0) {
			checkTime();
		}
	}

	void checkTime() {
		if (System.nanoTime() - this.deadline > 0) {
			throw new Abort(
					"Script killed after " + this.timeLimit + " ms, the embedded server's busy-reply-threshold");
		}
	}

	/** Counts bytes that the script is about to allocate. Garbage is not given back. */
	void allocate(long bytes) {
		this.allocated += bytes;
		if (this.allocated > this.memoryLimit) {
			throw new Abort("Script killed after allocating more than the embedded server's limit of "
					+ this.memoryLimit + " bytes");
		}
	}

	/**
	 * The line that the function so many levels up is running. Level 1 is the innermost.
	 */
	int line(int level) {
		// A function that ends in a tail call has left the stack before that call runs
		if (level == 1 || level > this.frames.size()) {
			return this.currentLine;
		}
		Frame frame = this.frames.get(this.frames.size() - level);
		return frame.prototype.lineinfo[frame.pc];
	}

	@Override
	public void onCall(LuaClosure closure, Varargs varargs, LuaValue[] stack) {
		if (this.frames.size() >= MAX_CALL_DEPTH) {
			throw new LuaError("stack overflow");
		}
		this.frames.add(new Frame(closure.p, stack));
	}

	@Override
	public void onReturn() {
		this.frames.remove(this.frames.size() - 1);
	}

	@Override
	public void onInstruction(int pc, Varargs varargs, int top) {
		step();
		Frame frame = this.frames.get(this.frames.size() - 1);
		frame.pc = pc;
		this.currentLine = frame.prototype.lineinfo[pc];
		int instruction = frame.prototype.code[pc];
		switch (Lua.GET_OPCODE(instruction)) {
			case Lua.OP_CONCAT -> prepareConcat(frame.stack, Lua.GETARG_B(instruction), Lua.GETARG_C(instruction));
			case Lua.OP_NEWTABLE, Lua.OP_CLOSURE -> allocate(64);
			case Lua.OP_SETTABLE -> allocate(24);
			case Lua.OP_SETLIST -> allocate(8L * Math.max(Lua.GETARG_B(instruction), top));

			default -> {
			}
		}
	}

	// The operands are temporaries, so they can be converted in place
	private void prepareConcat(LuaValue[] stack, int first, int last) {
		for (int i = first; i <= last; i++) {
			if (stack[i].isstring()) {
				stack[i] = Values.checkString(stack[i]);
				allocate(stack[i].length());
			}
		}
	}

	/** LuaJ asks for this in each function that an error passes through. */
	@Override
	public String traceback(int level) {
		return "";
	}

	/**
	 * Ends a script. It is an Error so that neither LuaJ nor {@code pcall} catches it.
	 */
	static final class Abort extends Error {

		Abort(String message) {
			super(message, null, false, false);
		}

	}

	private static final class Frame {

		private final Prototype prototype;

		private final LuaValue[] stack;

		private int pc;

		Frame(Prototype prototype, LuaValue[] stack) {
			this.prototype = prototype;
			this.stack = stack;
		}

	}

}
