package dev.formwork.constraint;

/** Bytes for the client. They may begin or end in the middle of a character. */
@SuppressWarnings("ArrayRecordComponent")
public record Piece(Channel channel, byte[] bytes) {
}
