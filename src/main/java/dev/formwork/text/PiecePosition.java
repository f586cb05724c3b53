package dev.formwork.text;

/**
 * Where a piece of text stands, which decides whether it is normalized and gets a leading
 * space.
 */
enum PiecePosition {

	PROMPT_START, AFTER_ADDED_TOKEN, MID_PIECE, OUTPUT

}
