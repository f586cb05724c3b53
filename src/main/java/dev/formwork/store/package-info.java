/**
 * Keeps what clients ask the server to remember, apart for each API key: in memory, or in
 * Redis.
 */
@NullMarked
package dev.formwork.store;

import org.jspecify.annotations.NullMarked;
