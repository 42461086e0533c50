package interview;

import java.util.Map;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

/** Wires the service together, and serves it on an embedded Tomcat. */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws Exception {
        Settings settings;
        try {
            settings = Settings.read(args);
        } catch (IllegalArgumentException e) {
            System.err.println("error: " + e.getMessage());
            System.exit(2);
            return;
        }
        var db = new Db(settings.database(), settings.dbPool());
        var redis = new Redis(settings.redis());
        var statuses = new Statuses(redis, settings.cached());
        var grading = new Grading(settings, new Answers(db), redis, statuses, new Model(settings));
        var logins = new Logins(redis, settings.cached());
        var api = new Api(settings.adminKey(), new Members(db), logins, new Interviews(db), grading, statuses);

        var tomcat = new Tomcat();
        tomcat.setConnector(connector(settings));
        var servlet = Tomcat.addServlet(tomcat.addContext("", null), "api", api);
        servlet.setAsyncSupported(true);
        servlet.addMapping("/*");
        tomcat.start();
        tomcat.getServer().await();
    }

    private static Connector connector(Settings settings) {
        var connector = new Connector();
        connector.setThrowOnFailure(true);
        connector.setPort(settings.listen().getPort());
        Map.of(
            "address", settings.listen().getHost(),
            "useVirtualThreads", settings.virtual(),
            "maxThreads", settings.httpWorkers(),
            "maxConnections", settings.maxConnections(),
            // The defaults would drop connections in a burst, and close each one after 100 requests.
            "acceptCount", 4096,
            "maxKeepAliveRequests", -1
        ).forEach((name, value) -> {
            if (!connector.setProperty(name, value.toString())) {
                throw new IllegalStateException("Tomcat does not take " + name + "=" + value);
            }
        });
        return connector;
    }
}
