package dev.formwork.constraint.reply;

import dev.formwork.constraint.Channel;

/** Receives the bytes that a {@link Phase} writes for the client. */
@FunctionalInterface
interface Output {

	Output NOWHERE = (channel, bytes) -> {
	};

	void write(Channel channel, byte[] bytes);

}
