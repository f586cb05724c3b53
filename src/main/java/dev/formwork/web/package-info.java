/**
 * What every HTTP protocol shares: reading and admitting a body, request ids, watching
 * the connection, server-sent events, and turning a failure into an error reply. A
 * protocol adds its controllers and an {@link dev.formwork.web.ErrorFormat}.
 */
@NullMarked
package dev.formwork.web;

import org.jspecify.annotations.NullMarked;
