package dev.formwork.schema.repair;

import java.util.ArrayList;
import java.util.List;

import dev.formwork.schema.SchemaPosition;

/**
 * Collects the repairs of one schema. Every reply lists them, so past a limit they are
 * only counted.
 */
final class RepairLog {

	private static final int MAX_CHARACTERS = 100_000;

	private final List<Repair> listed = new ArrayList<>();

	private long characters;

	private int unlisted;

	void add(SchemaPosition position, String keyword, String detail) {
		add(new Repair(position.pointerTo(keyword), detail, true));
	}

	void add(Repair repair) {
		if (this.characters < MAX_CHARACTERS) {
			this.characters += repair.pointer().length() + repair.detail().length();
			this.listed.add(repair);
		}
		else if (repair.changesMeaning()) {
			this.unlisted++;
		}
	}

	boolean isEmpty() {
		return this.listed.isEmpty();
	}

	List<Repair> repairs() {
		List<Repair> repairs = new ArrayList<>(this.listed);
		if (this.unlisted > 0) {
			repairs.add(new Repair("", this.unlisted + " more repairs are not listed", true));
		}
		return List.copyOf(repairs);
	}

}
