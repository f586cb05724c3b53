package dev.formwork.tensor.jvm;

import java.io.IOException;
import java.io.InputStream;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.util.Objects;

/**
 * Specialises a kernel by defining a hidden copy of its class for one shape. The shape is
 * then a constant to the JIT, which removes the unused accumulators and the decoding of
 * other formats.
 */
final class Templates {

	private Templates() {
	}

	/** An instance of a new copy of the template, whose {@link #shape} is this one. */
	static <K> K define(Class<? extends K> template, Class<K> kernel, Record shape) {
		try (InputStream code = template.getResourceAsStream(template.getSimpleName() + ".class")) {
			return MethodHandles.lookup()
				.defineHiddenClassWithClassData(Objects.requireNonNull(code).readAllBytes(), shape, true)
				.lookupClass()
				.asSubclass(kernel)
				.getDeclaredConstructor()
				.newInstance();
		}
		catch (IOException | ReflectiveOperationException ex) {
			throw new IllegalStateException("Cannot define the kernel for " + shape, ex);
		}
	}

	/**
	 * @param copy the lookup of the copy that asks
	 */
	static <S extends Record> S shape(MethodHandles.Lookup copy, Class<S> type) {
		try {
			return Objects.requireNonNull(MethodHandles.classData(copy, ConstantDescs.DEFAULT_NAME, type));
		}
		catch (IllegalAccessException ex) {
			throw new IllegalStateException(ex);
		}
	}

}
