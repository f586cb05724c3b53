package dev.formwork.constraint;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;

/** Collects what a token writes until it is known whether the token stands. */
final class PendingOutput implements Output {

	private final List<Piece> pieces = new ArrayList<>();

	private final ByteArrayOutputStream run = new ByteArrayOutputStream();

	private Channel channel = Channel.TEXT;

	@Override
	public void write(Channel channel, byte[] bytes) {
		if (channel != this.channel) {
			endRun();
			this.channel = channel;
		}
		this.run.writeBytes(bytes);
	}

	/** Hands over what was written, and starts afresh. */
	List<Piece> take() {
		endRun();
		List<Piece> taken = List.copyOf(this.pieces);
		this.pieces.clear();
		return taken;
	}

	void discard() {
		this.pieces.clear();
		this.run.reset();
	}

	private void endRun() {
		if (this.run.size() > 0) {
			this.pieces.add(new Piece(this.channel, this.run.toByteArray()));
			this.run.reset();
		}
	}

}
