package dev.sluice.listener.internal.scan;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;

import org.jspecify.annotations.Nullable;

import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.util.ClassUtils;

/**
 * Tells which subtypes of its declared type a factory may return, without calling it, so
 * that a lazy bean that is no listener stays lazy. It collects the classes that the
 * factory's code names, and follows the calls that could supply the result.
 */
final class ProducedTypes {

	private static final int MAX_DEPTH = 4;

	private final Class<?> declared;

	private final Set<Class<?>> found = new LinkedHashSet<>();

	private final Set<String> visited = new HashSet<>();

	private ProducedTypes(Class<?> declared) {
		this.declared = declared;
	}

	/**
	 * Returns the candidates.
	 * @param method the factory method's name, or {@code null} for all of the class
	 */
	static Set<Class<?>> of(Class<?> factory, @Nullable String method, Class<?> declared) {
		ProducedTypes types = new ProducedTypes(declared);
		types.read(ClassUtils.getUserClass(factory), method, 0);
		return types.found;
	}

	private void read(@Nullable Class<?> owner, @Nullable String method, int depth) {
		if (owner == null || owner.getName().startsWith("java.") || depth > MAX_DEPTH
				|| !this.visited.add(owner.getName() + "#" + method)) {
			return;
		}
		try (InputStream file = owner.getResourceAsStream(ClassUtils.getClassFileName(owner))) {
			if (file != null) {
				new ClassReader(file).accept(new Methods(owner, method, depth),
						ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
			}
		}
		catch (IOException ex) {
			throw new IllegalStateException("Cannot read the class file of " + owner.getName(), ex);
		}
		read(owner.getSuperclass(), method, depth);
	}

	private final class Methods extends ClassVisitor {

		private final Class<?> owner;

		private final @Nullable String method;

		private final int depth;

		Methods(Class<?> owner, @Nullable String method, int depth) {
			super(SpringAsmInfo.ASM_VERSION);
			this.owner = owner;
			this.method = method;
			this.depth = depth;
		}

		@Override
		public @Nullable MethodVisitor visitMethod(int access, String name, String descriptor,
				@Nullable String signature, String @Nullable [] exceptions) {
			return (this.method == null || this.method.equals(name)) ? new Code(this.owner.getClassLoader(), this.depth)
					: null;
		}

	}

	private final class Code extends MethodVisitor {

		private final @Nullable ClassLoader loader;

		private final int depth;

		Code(@Nullable ClassLoader loader, int depth) {
			super(SpringAsmInfo.ASM_VERSION);
			this.loader = loader;
			this.depth = depth;
		}

		@Override
		public void visitTypeInsn(int opcode, String type) {
			if (opcode == Opcodes.NEW || opcode == Opcodes.CHECKCAST) {
				note(Type.getObjectType(type));
			}
		}

		@Override
		public void visitLdcInsn(Object value) {
			if (value instanceof Type type) {
				note(type);
			}
		}

		@Override
		public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
			note(Type.getType(descriptor));
		}

		@Override
		public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
			follow(owner, name, descriptor);
		}

		@Override
		public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
			for (Object argument : arguments) {
				if (argument instanceof Handle handle && handle.getTag() == Opcodes.H_NEWINVOKESPECIAL) {
					note(Type.getObjectType(handle.getOwner()));
				}
				else if (argument instanceof Handle handle && handle.getTag() >= Opcodes.H_INVOKEVIRTUAL) {
					follow(handle.getOwner(), handle.getName(), handle.getDesc());
				}
			}
		}

		private void follow(String owner, String name, String descriptor) {
			Class<?> result = note(Type.getReturnType(descriptor));
			Class<?> declared = ProducedTypes.this.declared;
			if (result != null && (declared.isAssignableFrom(result) || result.isAssignableFrom(declared))) {
				read(load(Type.getObjectType(owner)), name, this.depth + 1);
			}
		}

		private @Nullable Class<?> note(Type type) {
			Class<?> loaded = load(type);
			if (loaded != null && ProducedTypes.this.declared.isAssignableFrom(loaded)) {
				ProducedTypes.this.found.add(loaded);
			}
			return loaded;
		}

		private @Nullable Class<?> load(Type type) {
			try {
				return (type.getSort() == Type.OBJECT) ? ClassUtils.forName(type.getClassName(), this.loader) : null;
			}
			catch (ClassNotFoundException | LinkageError ex) {
				// An optional dependency, of which there can be no instance
				return null;
			}
		}

	}

}
