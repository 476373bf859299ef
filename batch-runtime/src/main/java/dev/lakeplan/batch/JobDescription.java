package dev.lakeplan.batch;

/**
 * A job as text, from which another process makes it again.
 *
 * @param kind which {@link JobLoader} reads it
 */
public record JobDescription(String kind, String json) {}
