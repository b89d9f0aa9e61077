package dome.junit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Writes the signed lines that steps.py reads.
 *
 * <p>The entry runs in this JVM, so no static field may lead to this object. Reflection cannot reach what only the
 * stack refers to.
 */
final class Report {
    private static final int KEY_SIZE = 64;
    private static final int LONGEST_MESSAGE = 4000;

    private final OutputStream pipe = new FileOutputStream("/proc/self/fd/3");
    private final Mac signer = Mac.getInstance("HmacSHA256");
    private int count;

    Report() throws IOException, GeneralSecurityException {
        // System.in would keep the key in its buffer.
        byte[] line = new byte[KEY_SIZE + 1];
        new DataInputStream(new FileInputStream(FileDescriptor.in)).readFully(line);
        signer.init(new SecretKeySpec(line, 0, KEY_SIZE, "HmacSHA256"));
    }

    synchronized void send(String word, String name, String message) {
        String body = word + " " + base64(name) + " "
                + base64(message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)));
        String digits = new BigInteger(1, signer.doFinal((count++ + " " + body).getBytes(UTF_8))).toString(16);
        try {
            pipe.write(("\n" + "0".repeat(64 - digits.length()) + digits + " " + body + "\n").getBytes(UTF_8));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }
}
