import cghflow.v1.*;
import com.google.protobuf.ByteString;
import io.grpc.*;
import io.grpc.stub.MetadataUtils;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.concurrent.TimeUnit;

/** Analyses an array and prints its calls.tsv. A token is taken from CGHFLOW_TOKEN. */
public class SubmitArray {
  public static void main(String[] args) throws Exception {
    if (args.length < 2 || args.length > 3) {
      System.err.println("Usage: SubmitArray HOST:PORT FILE [GENOME]");
      System.exit(2);
    }
    var headers = new Metadata();
    headers.put(
        Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER),
        "Bearer " + System.getenv().getOrDefault("CGHFLOW_TOKEN", ""));
    // For a server with TLS, pass TlsChannelCredentials.create().
    var channel = Grpc.newChannelBuilder(args[0], InsecureChannelCredentials.create()).build();
    var gateway =
        GatewayServiceGrpc.newBlockingV2Stub(channel)
            .withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers))
            .withDeadlineAfter(30, TimeUnit.MINUTES);
    try {
      var submission = SubmitRunRequest.newBuilder().addFiles(upload(gateway, Path.of(args[1])));
      if (args.length == 3) {
        submission.getParametersBuilder().setGenome(args[2]);
      }
      Run run = gateway.submitRun(submission.build()).getRun();

      var watch = gateway.watchRun(WatchRunRequest.newBuilder().setRunId(run.getRunId()).build());
      while (watch.hasNext()) {
        run = watch.read().getRun();
        System.err.println(run.getRunId() + " " + run.getState());
      }
      if (run.getState() != State.STATE_SUCCEEDED) {
        System.err.println(run.getError());
        System.exit(1);
      }
      System.err.println("QC: " + run.getQcVerdict());

      var calls = DownloadRequest.newBuilder().setRunId(run.getRunId()).setPath("calls.tsv");
      for (RunSample sample : run.getSamplesList()) {
        var download = gateway.download(calls.setSample(sample.getIndex()).build());
        while (download.hasNext()) {
          download.read().getData().writeTo(System.out);
        }
      }
      System.out.flush();
    } finally {
      channel.shutdownNow();
    }
  }

  static FileRef upload(GatewayServiceGrpc.GatewayServiceBlockingV2Stub gateway, Path file)
      throws Exception {
    var digest = MessageDigest.getInstance("SHA-256");
    var call = gateway.upload();
    call.write(UploadRequest.newBuilder().setName(file.getFileName().toString()).build());
    try (var stream = Files.newInputStream(file)) {
      for (byte[] piece; (piece = stream.readNBytes(1 << 20)).length > 0; ) {
        digest.update(piece);
        call.write(UploadRequest.newBuilder().setData(ByteString.copyFrom(piece)).build());
      }
    }
    String sha256 = HexFormat.of().formatHex(digest.digest());
    call.write(UploadRequest.newBuilder().setSha256(sha256).build());
    call.halfClose();
    return call.read().getFile();
  }
}
