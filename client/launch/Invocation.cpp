#include "client/launch/Invocation.h"

#include "client/inputs/command/ResponseFiles.h"
#include "support/text/ShellLine.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <fstream>

namespace passblame {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

static std::string firstBytes(const fs::path &File) {
  std::string Start(4, '\0');
  if (std::error_code Missing; fs::is_regular_file(File, Missing))
    std::ifstream(File).read(Start.data(), std::ssize(Start));
  return Start;
}

Program identifyProgram(const fs::path &Path, const fs::path &RealPath) {
  // The compiler that a script starts is seen in its turn.
  if (firstBytes(RealPath).starts_with("#!"))
    return Program::Other;
  // rustup's rustc is a link to rustup.
  if (programAt(Path.native()) == Program::Rustc &&
      programAt(RealPath.native()) == Program::Other)
    return Program::Rustc;
  return programAt(RealPath.native());
}

bool hasOption(const v1::Step &Step,
               std::initializer_list<std::string_view> Prefixes) {
  return std::ranges::any_of(Step.words(), [&](const std::string &Word) {
    return startsWithAny(Word, Prefixes);
  });
}

static bool hasWord(const v1::Step &Step, std::string_view List) {
  return std::ranges::any_of(Step.words(), [&](const std::string &Word) {
    return isOneOf(Word, List);
  });
}

std::string valueOf(const v1::Step &Step, std::string_view Option) {
  for (int I = Step.words_size() - 2; I > 0; --I)
    if (Step.words(I) == Option)
      return Step.words(I + 1);
  return "";
}

static std::string absolute(const v1::Step &Step, const std::string &Name) {
  return (fs::path(Step.folder()) / Name).lexically_normal();
}

static v1::Step withWords(const Invocation &Command) {
  v1::Step Step;
  std::error_code Gone;
  Step.set_folder(fs::current_path(Gone));
  Words All = Command.Arguments;
  All[0] = absolute(Step, Command.Path);
  // rustc's response files have another format.
  if (Command.Is != Program::Rustc)
    All = expandResponseFiles(All, {}, Pipes::Leave).value_or(All);
  Step.mutable_words()->Assign(All.begin(), All.end());
  return Step;
}

static std::string namedOutput(const v1::Step &Step) {
  std::string Named = valueOf(Step, "-o");
  for (std::string_view Word : Step.words())
    if (Named.empty() && (consume(Word, "--output=") ||
                          (!Word.starts_with("-obj") &&
                           !Word.starts_with("-opt") && consume(Word, "-o"))))
      Named = Word;
  return Named;
}

static std::string outputOfLink(const v1::Step &Step) {
  std::string Named = namedOutput(Step);
  return absolute(Step, Named.empty() ? "a.out" : Named);
}

fs::path outputOf(const Invocation &Command) {
  return outputOfLink(withWords(Command));
}

/// Whether \p Word names something that can be read or written only once.
static bool namesPipe(std::string_view Word) {
  if (Word.starts_with("-D"))
    return false;
  if (!consume(Word, "@") && Word.starts_with('-') && Word != "-")
    Word = after(Word, "=");
  std::error_code Missing;
  return Word == "-" ||
         startsWithAny(Word, {"/dev/std", "/dev/fd/", "/proc/self/fd/"}) ||
         fs::is_fifo(Word, Missing);
}

static bool isUnreadResponseFile(std::string_view Word) {
  return Word.starts_with('@') && namesPipe(Word);
}

/// The launcher holds back standard output, and may run a command twice.
static bool usesPipe(const v1::Step &Step) {
  std::error_code Missing;
  return std::ranges::any_of(Step.words(), namesPipe) ||
         namesPipe(namedOutput(Step)) ||
         (fs::is_symlink(Step.output(), Missing) &&
          namesPipe(fs::read_symlink(Step.output(), Missing).native()));
}

/// The files that a driver like gcc's would compile to code.
static Words findSources(const v1::Step &Step) {
  constexpr std::string_view WithValue =
      "-o -MF -MT -MQ -MJ -I -D -U -L -F -B -include -include-pch -imacros "
      "-isystem -iquote -idirafter -isysroot --sysroot -target -arch -mllvm "
      "-Xclang -Xlinker -Xassembler -Xpreprocessor --param --config -z "
      "--serialize-diagnostics -ivfsoverlay -resource-dir -iframework";
  constexpr std::string_view Extensions =
      ".c .i .cc .cp .cpp .cxx .c++ .C .CC .CPP .ii .cppm .ccm .cxxm .ixx .pcm "
      ".m .mm .M .mi .mii .ll .bc .cl .clcpp .cu .hip";
  Words Sources;
  std::string_view Language = "none", Unread;
  for (int I = 1; I < Step.words_size(); ++I) {
    std::string_view Word = Step.words(I);
    if (consume(Word, "-x"))
      Language = Word.empty() && ++I < Step.words_size() ? Step.words(I) : Word;
    else if (isOneOf(Step.words(I), WithValue))
      ++I;
    else if (Word.starts_with('-') && Word != "-")
      continue;
    else if (isUnreadResponseFile(Word))
      Unread = Word;
    else if (Language == "none"
                 ? isOneOf(fs::path(Word).extension(), Extensions)
                 : !contains(Language, "assembler") &&
                       !contains(Language, "header"))
      Sources.emplace_back(Word);
  }
  if (Sources.empty() && !Unread.empty())
    Sources.emplace_back(Unread.substr(1));
  return Sources;
}

/// Returns false unless the command compiles one source to code.
static bool readCompilation(v1::Step &Step) {
  Words Sources;
  if (isFrontEndCommand(Step)) {
    // The driver puts the source last.
    if (hasWord(Step, "-emit-obj -S -emit-llvm -emit-llvm-bc"))
      Sources = {*Step.words().rbegin()};
  } else if ((hasWord(Step, "-c -S") ||
              std::ranges::any_of(Step.words(), isUnreadResponseFile)) &&
             !hasWord(Step, "-E -M -MM -### -fsyntax-only --analyze -cc1as")) {
    Sources = findSources(Step);
  }
  if (Sources.size() != 1 || Sources[0] == "/dev/null")
    return false;
  Step.set_kind(v1::Step::KIND_CLANG);
  Step.set_source(absolute(Step, Sources[0]));

  std::string Output = namedOutput(Step);
  if (Output.empty()) {
    std::array Extensions = hasWord(Step, "-emit-llvm")
                                ? std::array{".bc", ".ll"}
                                : std::array{".o", ".s"};
    Output = fs::path(Sources[0])
                 .filename()
                 .replace_extension(Extensions[hasWord(Step, "-S")]);
  }
  Step.set_output(absolute(Step, Output));
  // A driver that also links gives its compilations temporary outputs.
  const char *OfDriver = std::getenv(ProductVariable);
  Step.set_product(isFrontEndCommand(Step) && OfDriver && *OfDriver
                       ? OfDriver
                       : Step.output());
  return true;
}

static bool readLink(v1::Step &Step) {
  if (namedOutput(Step).empty() && hasWord(Step, "--version -v -V --help"))
    return false;
  Step.set_kind(v1::Step::KIND_LINK);
  Step.set_output(outputOfLink(Step));
  Step.set_product(Step.output());
  return true;
}

static bool readCrate(v1::Step &Step) {
  // A build script asks rustc questions, and only cargo wants its answers in
  // JSON.
  if (hasOption(Step, {"--print"}) ||
      (std::getenv("OUT_DIR") && !hasWord(Step, "--error-format=json")))
    return false;
  for (const std::string &Word : Step.words()) {
    if (Word.starts_with("--emit=") && contains(Word, "metadata") &&
        !contains(Word, "link"))
      return false;
    if (Word.ends_with(".rs") && !Word.starts_with('-') &&
        Step.source().empty())
      Step.set_source(absolute(Step, Word));
  }
  Step.set_kind(v1::Step::KIND_RUSTC);
  return !Step.source().empty();
}

bool isLto(const v1::Step &Link) {
  return hasOption(Link, {"-plugin-opt=O", "-plugin-opt=mcpu",
                          "-plugin-opt=thinlto", "--lto-", "--thinlto-"}) ||
         std::ranges::any_of(Link.words(), [&](const std::string &Word) {
           return (Word.ends_with(".o") || Word.ends_with(".bc")) &&
                  isBitcode(firstBytes(absolute(Link, Word)));
         });
}

/// CMake, Meson, autoconf, zlib, Rust's cc crate and Makefiles try the compiler
/// on these.
static bool isProbe(const v1::Step &Step) {
  fs::path File = pathOf(Step);
  std::string Name = File.stem();
  std::string_view InCMake = after(Step.folder(), "/CMakeFiles/");
  return startsWithAny(InCMake, {"CMakeScratch/", "CMakeTmp", "_CMakeLTOTest",
                                 "ShowIncludes"}) ||
         contains(InCMake, "/CompilerId") ||
         contains(File.native(), "/meson-private/") || Name == "conftest" ||
         (Name.starts_with("ztest") && std::isdigit(Name.back())) ||
         (Name == "flag_check" && std::getenv("OUT_DIR")) ||
         (Name == "-" && Step.output() == "/dev/null");
}

static bool passOn(v1::Step &Step, const char *Reason) {
  Step.set_outcome(v1::Step::OUTCOME_PASSED_ON);
  Step.set_reason(Reason);
  return true;
}

static bool readKind(const Invocation &Command, v1::Step &Step) {
  switch (Command.Is) {
  case Program::Clang:
    return readCompilation(Step) &&
           (!contains(Command.Arguments[0], "clang-cl") ||
            passOn(Step, "the options of clang-cl are not understood"));
  case Program::Lld:
    // lld is a linker of another kind under each of its other names.
    return (isNamed(Command.Arguments[0], "ld.lld") ||
            isNamed(Command.Arguments[0], "ld")) &&
           readLink(Step);
  case Program::Rustc:
    return readCrate(Step);
  case Program::Gcc:
    return readCompilation(Step) && passOn(Step, "the compiler is gcc");
  case Program::OtherLinker:
    return valueOf(Step, "-plugin").ends_with("LLVMgold.so") &&
           readLink(Step) &&
           passOn(Step, "the link optimises, but the linker is not lld");
  case Program::Ccache:
  case Program::Distributor:
    // If the compiler does run here, its step takes the place of this one.
    return readCompilation(Step) &&
           passOn(Step, "its object has come from a cache, or another machine");
  case Program::Other:
    return false;
  }
  return false;
}

std::optional<v1::Step> readStep(const Invocation &Command) {
  v1::Step Step = withWords(Command);
  if (!readKind(Command, Step) || isProbe(Step))
    return std::nullopt;
  // rustc is run only once, and keeps the launcher's standard output.
  if (!Step.outcome() && Step.kind() != v1::Step::KIND_RUSTC &&
      usesPipe(Step)) {
    if (Step.kind() == v1::Step::KIND_LINK && !isLto(Step))
      return std::nullopt;
    passOn(Step, "it reads or writes a pipe");
  }
  using namespace std::chrono;
  Step.set_started_at(
      nanoseconds(system_clock::now().time_since_epoch()).count());
  return Step;
}

} // namespace passblame
