package interview;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;

/** A pool of blocking connections, as in Jedis. Debian packages no Redis client for Java. */
final class Redis {
    private static final int CONNECTIONS = 32;

    private final Semaphore permits = new Semaphore(CONNECTIONS);
    private final Deque<Link> idle = new ConcurrentLinkedDeque<>();
    private final URI url;

    Redis(URI url) throws IOException {
        this.url = url;
        call("PING");
    }

    /** Runs a command whose reply is one string, one number or null. */
    String call(String... words) throws IOException {
        var command = new StringBuilder("*").append(words.length).append("\r\n");
        for (String word : words) {
            command.append('$').append(word.getBytes(UTF_8).length).append("\r\n").append(word).append("\r\n");
        }
        permits.acquireUninterruptibly();
        Link link = idle.pollFirst();
        try {
            if (link == null) link = new Link(url);
            String reply = link.exchange(command.toString().getBytes(UTF_8));
            idle.addFirst(link);
            return reply;
        } catch (IOException e) {
            if (link != null) link.socket.close();
            throw new IOException("Redis at " + url + ": " + e, e);
        } finally {
            permits.release();
        }
    }

    private static final class Link {
        private final Socket socket;
        private final DataInputStream in;

        Link(URI url) throws IOException {
            socket = new Socket(url.getHost(), url.getPort());
            socket.setTcpNoDelay(true);
            in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        }

        String exchange(byte[] command) throws IOException {
            socket.getOutputStream().write(command);
            byte type = in.readByte();
            String head = line();
            if (type == '-') throw new IOException(head);
            if (type != '$') return head;
            int length = Integer.parseInt(head);
            if (length < 0) return null;
            byte[] withLineEnd = new byte[length + 2];
            in.readFully(withLineEnd);
            return new String(withLineEnd, 0, length, UTF_8);
        }

        private String line() throws IOException {
            var text = new StringBuilder();
            for (byte next = in.readByte(); next != '\n'; next = in.readByte()) {
                if (next != '\r') text.append((char) next);
            }
            return text.toString();
        }
    }
}
