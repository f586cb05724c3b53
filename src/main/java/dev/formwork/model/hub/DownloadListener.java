package dev.formwork.model.hub;

/** Follows a download, on the thread that makes it. */
@FunctionalInterface
public interface DownloadListener {

	/**
	 * Called when a file's transfer starts or resumes, and after each block.
	 * @param file the model's id and the file's name
	 */
	void progress(String file, long bytesDone, long bytesInAll);

	/** A listener for one download, which logs a line every few seconds. */
	static DownloadListener logging() {
		return new ProgressLog(System::nanoTime);
	}

}
