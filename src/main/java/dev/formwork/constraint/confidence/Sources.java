package dev.formwork.constraint.confidence;

import java.util.Optional;

import dev.formwork.constraint.FieldReport;
import dev.formwork.support.Internal;

/** Finds where a string, or a number's digits, stand in a request. */
@Internal
public interface Sources {

	Optional<FieldReport.Source> find(String value);

	/** Whether the value stands in more than one place. */
	boolean isRepeated(String value);

}
