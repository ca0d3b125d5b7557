import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.InputStreamReader;
import partita.JSON;
import partita.model.AbstractOpenApiSchema;

/** Decode each case on stdin with the generated client, and print it encoded again. */
public class RoundTrip {
    public static void main(String[] arguments) throws Exception {
        Example.registerUnionSerializers();
        Gson gson = JSON.getGson();
        JsonArray cases = JsonParser.parseReader(new InputStreamReader(System.in)).getAsJsonArray();
        for (JsonElement element : cases) {
            JsonObject each = element.getAsJsonObject();
            Class<?> type = Class.forName("partita.model." + each.get("schema").getAsString());
            try {
                Object decoded = gson.fromJson(each.get("value").toString(), type);
                each.add("value", JsonParser.parseString(gson.toJson(decoded)));
                if (!each.get("member").getAsString().isEmpty()) {
                    Object member = ((AbstractOpenApiSchema) decoded).getActualInstance();
                    each.addProperty("member", member.getClass().getSimpleName());
                }
            } catch (RuntimeException error) {
                each.addProperty("value", error.toString());
            }
        }
        System.out.println(cases);
    }
}
