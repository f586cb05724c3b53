package dev.formwork.model;

/** How far the download of one of a model's files has come. */
public record DownloadProgress(String file, long bytesDone, long bytesInAll) {
}
