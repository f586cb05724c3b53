/**
 * Shows operators each request and why it may be stuck, through the dashboard, the
 * actuator endpoints and the log. It reads the traces that a model's thread publishes,
 * and does its work on the thread of whoever asks.
 */
@NullMarked
package dev.formwork.admin;

import org.jspecify.annotations.NullMarked;
