package dev.formwork.compatibility;

import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.formwork.FormworkApplication;

/** The types that a program outside their package can name, less the internal ones. */
public final class PublicTypes {

	/** By name, so that this class also compiles in a release without the annotation. */
	private static final String INTERNAL = "dev.formwork.support.Internal";

	private PublicTypes() {
	}

	/** The product's classes, without the tests that share their packages. */
	public static JavaClasses mainClasses() {
		return new ClassFileImporter()
			.importUrl(FormworkApplication.class.getProtectionDomain().getCodeSource().getLocation());
	}

	public static Set<String> of(JavaClasses classes) {
		return classes.stream()
			.filter(PublicTypes::isPromised)
			.map((type) -> "type " + type.getName())
			.collect(Collectors.toCollection(TreeSet::new));
	}

	private static boolean isPromised(JavaClass type) {
		return (type.getModifiers().contains(JavaModifier.PUBLIC)
				|| type.getModifiers().contains(JavaModifier.PROTECTED)) && !type.isAnnotatedWith(INTERNAL)
				&& type.getEnclosingClass().map(PublicTypes::isPromised).orElse(true);
	}

}
