package org.openapitools.jackson.nullable;

/** Only private helpers that the generated Gson models never call refer to this type. */
public interface JsonNullable<T> {
    boolean isPresent();

    T get();
}
