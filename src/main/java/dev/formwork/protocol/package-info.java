/**
 * What every protocol reads from a request, and its translation into a generation request
 * with the server's defaults.
 */
@NullMarked
package dev.formwork.protocol;

import org.jspecify.annotations.NullMarked;
