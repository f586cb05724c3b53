/**
 * Decides who may use the server: API keys, the admin's login, where it may listen
 * without them, and which pages in a browser may reach it.
 */
@NullMarked
package dev.formwork.security;

import org.jspecify.annotations.NullMarked;
