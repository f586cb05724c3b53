package dev.formwork.constraint;

/** Takes what phases write for the client. */
@FunctionalInterface
interface Output {

	Output NOWHERE = (channel, bytes) -> {
	};

	void write(Channel channel, byte[] bytes);

}
