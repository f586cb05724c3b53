package dev.formwork.text;

/**
 * Where a text stands, which decides whether it is normalised and gets a space in front.
 */
enum PiecePosition {

	PROMPT_START, AFTER_ADDED_TOKEN, MID_PIECE, OUTPUT

}
