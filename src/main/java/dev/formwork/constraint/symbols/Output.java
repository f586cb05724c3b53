package dev.formwork.constraint.symbols;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;

import dev.formwork.constraint.Channel;
import dev.formwork.constraint.Piece;
import dev.formwork.support.Internal;

/** Receives what the client gets for a reply's symbols. */
@Internal
@FunctionalInterface
public interface Output {

	Output NOWHERE = (channel, bytes) -> {
	};

	void write(Channel channel, byte[] bytes);

	/** Collects what one token writes, joining the bytes of each channel into a piece. */
	final class Pending implements Output {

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

		public List<Piece> pieces() {
			endRun();
			return List.copyOf(this.pieces);
		}

		private void endRun() {
			if (this.run.size() > 0) {
				this.pieces.add(new Piece(this.channel, this.run.toByteArray()));
				this.run.reset();
			}
		}

	}

}
