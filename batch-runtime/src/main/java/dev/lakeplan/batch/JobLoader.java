package dev.lakeplan.batch;

/** Makes jobs of one kind from their descriptions. */
public interface JobLoader {
  /** The kind that it reads. */
  String kind();

  /** The job that has this description. */
  BatchJob load(String json);
}
