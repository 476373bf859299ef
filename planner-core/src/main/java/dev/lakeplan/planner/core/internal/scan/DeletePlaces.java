package dev.lakeplan.planner.core.internal.scan;

import java.util.Arrays;

/** Gives the delete files of one page their places in it, in the order in which they are added. */
final class DeletePlaces {

  /** By a delete file's number in the index, one more than its place. */
  private int[] places = {};

  private int[] numbers = new int[16];
  private int size;

  /** The place of a delete file, which is added if it is new. */
  int add(int delete) {
    if (delete >= places.length) {
      places = Arrays.copyOf(places, Math.max(delete + 1, places.length * 2));
    }
    if (places[delete] == 0) {
      numbers = size < numbers.length ? numbers : Arrays.copyOf(numbers, size * 2);
      numbers[size++] = delete;
      places[delete] = size;
    }
    return places[delete] - 1;
  }

  boolean has(int delete) {
    return delete < places.length && places[delete] > 0;
  }

  int size() {
    return size;
  }

  /** The number in the index of the delete file at a place. */
  int at(int place) {
    return numbers[place];
  }
}
