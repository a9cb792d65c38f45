package kotlin.coroutines;

/**
 * The last parameter of a compiled suspend function, which is known by its name alone.
 */
public interface Continuation<T> {

	void resume(T value);

}
