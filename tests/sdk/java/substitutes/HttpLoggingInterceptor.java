package okhttp3.logging;

import okhttp3.Interceptor;
import okhttp3.Response;

/** Only `ApiClient.setDebugging` uses this class. */
public class HttpLoggingInterceptor implements Interceptor {
    public enum Level { BODY }

    public void setLevel(Level level) {}

    @Override
    public Response intercept(Chain chain) {
        throw new UnsupportedOperationException("Debian has no logging-interceptor.");
    }
}
