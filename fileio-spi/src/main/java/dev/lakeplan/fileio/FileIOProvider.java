package dev.lakeplan.fileio;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A storage backend, found by {@link java.util.ServiceLoader}. */
public interface FileIOProvider {
  /** The version of this SPI. It changes only when older providers can no longer work. */
  int SPI_VERSION = 1;

  /** Returns {@link #SPI_VERSION}, which the compiler fixes at the value it was built against. */
  int spiVersion();

  /** The location schemes that this backend serves, in lower case. */
  Set<String> schemes();

  /** The names of the settings that it reads, so that a mistyped one can be reported. */
  default Set<String> settings() {
    return Set.of();
  }

  /**
   * What is wrong with its settings, a sentence each, so that all mistakes are reported together.
   * It must not contact the storage, or quote a secret.
   */
  default List<String> mistakesIn(Map<String, String> properties) {
    return List.of();
  }

  /**
   * Opens the backend. It is called on first use of one of its schemes.
   *
   * @param properties all storage settings; a provider reads its own and ignores the rest
   */
  FileIO create(Map<String, String> properties) throws IOException;
}
