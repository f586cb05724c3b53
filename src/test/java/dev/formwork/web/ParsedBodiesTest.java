package dev.formwork.web;

import java.nio.charset.StandardCharsets;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;

class ParsedBodiesTest {

	private static final byte[] OBJECTS = "{},".repeat(1 << 20).getBytes(StandardCharsets.UTF_8);

	private static final byte[] PROSE = "ab ".repeat(1 << 20).getBytes(StandardCharsets.UTF_8);

	private final ParsedBodies bodies = new ParsedBodies(256 << 20);

	@Test
	void manyValuesCostMoreThanAsManyBytesOfText() {
		try (ParsedBodies.Hold _ = this.bodies.hold(PROSE); ParsedBodies.Hold _ = this.bodies.hold(PROSE)) {
			assertThatExceptionOfType(ApiException.class).isThrownBy(() -> this.bodies.hold(OBJECTS))
				.withMessageContaining("-Xmx");
		}
	}

	@Test
	void theOnlyLargeBodyAndAnySmallOneAreTakenAndTheMemoryComesBack() {
		try (ParsedBodies.Hold _ = this.bodies.hold(OBJECTS)) {
			assertThatNoException().isThrownBy(() -> this.bodies.hold(new byte[2000]));
			assertThatExceptionOfType(ApiException.class).isThrownBy(() -> this.bodies.hold(PROSE));
		}
		assertThatNoException().isThrownBy(() -> this.bodies.hold(OBJECTS));
	}

}
