package io.gsonfire;

import com.google.gson.GsonBuilder;

/** Type selectors are ignored: the generated union adapters take precedence over them. */
public class GsonFireBuilder {
    public <T> GsonFireBuilder registerTypeSelector(Class<T> type, TypeSelector<T> selector) {
        return this;
    }

    public GsonBuilder createGsonBuilder() {
        return new GsonBuilder();
    }
}
