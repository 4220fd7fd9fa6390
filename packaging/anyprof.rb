# Installs the clone that this file is in, until there is a release to download:
#
#     brew tap-new local/anyprof
#     ln -s "$PWD/packaging/anyprof.rb" "$(brew --repository local/anyprof)/Formula"
#     brew install --HEAD local/anyprof/anyprof
class Anyprof < Formula
  desc "Replacement for gprof that also records and reads Apple's profilers"
  head "file://#{Pathname(__FILE__).realpath.parent.parent}", using: :git, branch: "main"

  depends_on "autoconf" => :build
  depends_on "pkgconf" => [:build, :test]
  depends_on "capstone"
  depends_on "dwarfutils"
  depends_on "libplist"
  depends_on :macos
  depends_on "xz"
  depends_on "zstd"

  def install
    system "make", "configure"
    system "./configure", "--prefix=#{prefix}", "--without-libelf", "--without-libiberty",
           "--with-libplist", "--with-lzma", "--with-zstd"
    system "make", "install"
  end

  test do
    (testpath/"calls.c").write <<~C
      static volatile int sink;
      __attribute__((noinline)) void leaf(void) { sink++; }
      int main(void) { for (int i = 0; i < 1234; i++) leaf(); }
    C
    flags = shell_output("pkg-config --libs #{lib}/pkgconfig/anyprof-gmon.pc").split
    system ENV.cc, "-O2", "-finstrument-functions-after-inlining", "calls.c", *flags, "-o", "calls"
    system "./calls"
    assert_match(/ 1234 .* leaf$/, shell_output("#{bin}/gprof -b -p calls gmon.out"))
  end
end
