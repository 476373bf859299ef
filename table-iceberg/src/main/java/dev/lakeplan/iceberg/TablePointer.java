package dev.lakeplan.iceberg;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;

/** The row of Iceberg's JDBC schema that says where a table's or a view's metadata is. */
record TablePointer(CatalogDatabase database, TableIdentifier name, String type) {

  private static final String THIS_ROW =
      " WHERE catalog_name = ? AND table_namespace = ? AND table_name = ? AND COALESCE(iceberg_type, 'TABLE') = ?";
  private static final String READ = "SELECT metadata_location FROM iceberg_tables" + THIS_ROW;
  private static final String MOVE =
      "UPDATE iceberg_tables SET metadata_location = ?, previous_metadata_location = ?"
          + THIS_ROW
          + " AND metadata_location = ?";

  Optional<String> read() {
    return database.run(
        "look up a table",
        connection -> {
          try (PreparedStatement query = connection.prepareStatement(READ)) {
            nameRow(query, 1);
            try (ResultSet row = query.executeQuery()) {
              return row.next() ? Optional.ofNullable(row.getString(1)) : Optional.empty();
            }
          }
        });
  }

  /**
   * Moves the pointer, if it still is where the caller saw it.
   *
   * @return false only if it surely was not moved
   * @throws ServiceUnavailableException if the database could not be asked
   * @throws CommitStateUnknownException if it may have been
   */
  boolean move(String from, String to) {
    try {
      return database.run(
          "commit",
          connection -> {
            try (PreparedStatement update = connection.prepareStatement(MOVE)) {
              update.setString(1, to);
              update.setString(2, from);
              nameRow(update, 3);
              update.setString(7, from);
              return update.executeUpdate() == 1;
            }
          });
    } catch (ServiceUnavailableException | CommitStateUnknownException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new CommitStateUnknownException(e);
    }
  }

  private void nameRow(PreparedStatement statement, int first) throws SQLException {
    statement.setString(first, database.catalogName());
    statement.setString(first + 1, String.join(".", name.namespace().levels()));
    statement.setString(first + 2, name.name());
    statement.setString(first + 3, type);
  }
}
