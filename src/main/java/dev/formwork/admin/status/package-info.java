/**
 * Reports on the server as a whole: health, the state of each model, token metrics and
 * the dashboard's overview page.
 */
@NullMarked
package dev.formwork.admin.status;

import org.jspecify.annotations.NullMarked;
