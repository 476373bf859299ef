/** Amazon S3, and stores that speak its protocol, as a storage backend. */
@NullMarked
package dev.lakeplan.fileio.s3;

import org.jspecify.annotations.NullMarked;
