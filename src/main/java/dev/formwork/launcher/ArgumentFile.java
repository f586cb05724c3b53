package dev.formwork.launcher;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A file for {@code java @file}. Any user can read a process's command line, and the
 * arguments may hold secrets that came from a variable or from another such file.
 */
final class ArgumentFile {

	private ArgumentFile() {
	}

	/** Makes an empty file that only its owner can read. */
	static Path create() throws IOException {
		try {
			return Files.createTempFile("formwork-", ".args");
		}
		catch (IOException ex) {
			throw new IOException("Formwork needs a temporary folder that it can write (java.io.tmpdir): " + ex, ex);
		}
	}

	static void write(Path file, List<String> arguments) throws IOException {
		String text = arguments.stream().map(ArgumentFile::quote).collect(Collectors.joining("\n", "", "\n"));
		// Java reads the file in the encoding of its command line.
		Files.write(file, text.getBytes(Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"))));
	}

	private static String quote(String argument) {
		return '"' + argument.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n").replace("\r", "\\r")
				+ '"';
	}

}
