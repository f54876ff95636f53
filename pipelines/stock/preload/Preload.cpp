// Some compilers have no option to trace the optimiser, to verify after each
// pass, or to add and remove debug info. If they load LLVM as a shared library,
// this library is loaded before it, and stands in for a few of its functions.
// It needs no headers of LLVM, and changes nothing in the pipeline.

#include "pipelines/stock/preload/Preload.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace passblame::preload;

/// Calls LLVM's function of this name.
template <typename Result = void *, typename... Arguments>
static Result call(const char *Name, Arguments... Values) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, Name))(
      Values...);
}

static bool wantsVerifyEach() {
  if (!std::getenv(VerifyVariable))
    return false;
  std::fprintf(stderr, "%s\n", Verifies);
  return true;
}

/// Debugify skips a definition that the linker may replace. So while it runs,
/// those are external.
static void debugify(void *Module) {
  constexpr int ExternalLinkage = 0;
  auto ForEachFunction = [&](auto Visit) {
    size_t Index = 0;
    for (void *Function = call("LLVMGetFirstFunction", Module); Function;
         Function = call("LLVMGetNextFunction", Function))
      if (!call<int>("LLVMIsDeclaration", Function))
        Visit(Function, Index++);
    return Index;
  };
  size_t Count = ForEachFunction([](void *, size_t) {});
  auto *Linkages = static_cast<int *>(std::calloc(Count + 1, sizeof(int)));
  ForEachFunction([&](void *Function, size_t Index) {
    constexpr int InternalLinkage = 8, PrivateLinkage = 9;
    int Old = Linkages[Index] = call<int>("LLVMGetLinkage", Function);
    if (Old != InternalLinkage && Old != PrivateLinkage)
      call<void>("LLVMSetLinkage", Function, ExternalLinkage);
  });
  call("LLVMRunPasses", Module, "debugify", nullptr,
       call("LLVMCreatePassBuilderOptions"));
  ForEachFunction([&](void *Function, size_t Index) {
    call<void>("LLVMSetLinkage", Function, Linkages[Index]);
  });
  std::free(Linkages);
}

static bool hasNamedMetadata(void *Module, const char *Name) {
  return call("LLVMGetNamedMetadata", Module, Name, std::strlen(Name));
}

static thread_local bool IsMakingTwin;

static void makeTwin(void *Module) {
  const char *Twin = std::getenv(TwinVariable);
  if (!Twin || IsMakingTwin)
    return;
  IsMakingTwin = true;
  std::fprintf(stderr, "%s\n", MakesTwin);
  bool WantsDebugInfo = std::strcmp(Twin, "debugify") == 0;
  // With LTO, a module comes by several times.
  if (!hasNamedMetadata(Module, "llvm.debugify")) {
    call<int>("LLVMStripModuleDebugInfo", Module);
    if (WantsDebugInfo)
      debugify(Module);
  }
  IsMakingTwin = false;
  // -opt-bisect-limit can skip debugify too.
  bool IsMade = hasNamedMetadata(Module, "llvm.dbg.cu") == WantsDebugInfo;
  std::fprintf(stderr, "%s\n", IsMade ? MadeTwin : MadeNoTwin);
}

/// While the optimiser runs, its module, if that is still to be stripped.
static void *ModuleToStrip;
static long ExecutionsLeft;

static void stripNow() {
  void *Module = ModuleToStrip;
  ModuleToStrip = nullptr;
  call<int>("LLVMStripModuleDebugInfo", Module);
  std::fprintf(stderr, "%s\n", Stripped);
}

/// The only sign that a pass starts is its line in the trace. LLVM writes that
/// in pieces, of which the second is the pass's label.
static void watchTrace(const char *Text, size_t Size) {
  static bool IsAtLabel;
  auto Is = [&](const char *Word) {
    return Size == std::strlen(Word) && std::memcmp(Text, Word, Size) == 0;
  };
  if (IsAtLabel) {
    bool Counts = true;
    for (const char *Label : Uncounted)
      Counts &= !Is(Label);
    ExecutionsLeft -= Counts;
  }
  IsAtLabel = Is("Running pass: ");
  if (IsAtLabel && ExecutionsLeft == 0)
    stripNow();
}

static thread_local char Buffer[8192];
static thread_local size_t Buffered;

[[gnu::destructor]] static void flush() {
  for (size_t Done = 0; Done < Buffered;) {
    long Written =
        syscall(SYS_write, STDERR_FILENO, Buffer + Done, Buffered - Done);
    if (Written < 0 && errno != EINTR)
      break;
    Done += Written > 0 ? Written : 0;
  }
  Buffered = 0;
}

/// LLVM writes each word of a trace or a dump by itself, which takes ten times
/// as long as the passes. The compiler may die at any time, so whole lines go
/// out at once, unless they are instructions.
static void writeBuffered(const char *Text, size_t Size) {
  static thread_local unsigned Column, Indent;
  for (const char *End = Text + Size; Text != End; ++Text) {
    Buffer[Buffered++] = *Text;
    Indent += Indent == Column++ && *Text == ' ';
    if (Buffered == sizeof Buffer || (*Text == '\n' && Indent < 2))
      flush();
    if (*Text == '\n')
      Column = Indent = 0;
  }
}

extern "C" ssize_t write(int Fd, const void *Bytes, size_t Size) {
  if (ModuleToStrip && Fd == STDERR_FILENO)
    watchTrace(static_cast<const char *>(Bytes), Size);
  if (Fd != STDERR_FILENO)
    return syscall(SYS_write, Fd, Bytes, Size);
  writeBuffered(static_cast<const char *>(Bytes), Size);
  return static_cast<ssize_t>(Size);
}

// The constructor of StandardInstrumentations, without and with its context.
#define INSTRUMENTATIONS "_ZN4llvm24StandardInstrumentationsC1E"
#define OLD_CONSTRUCTOR INSTRUMENTATIONS "bbNS_16PrintPassOptionsE"
#define CONSTRUCTOR                                                            \
  INSTRUMENTATIONS "RNS_11LLVMContextEbbNS_16PrintPassOptionsE"
// PassManager<Module>::run.
#define RUN_PASSES                                                             \
  "_ZN4llvm11PassManagerINS_6ModuleENS_15AnalysisManagerIS1_JEEEJEE3runERS1_"  \
  "RS3_"

namespace passblame::preload {

struct PrintPassOptions {
  bool Verbose, SkipAnalyses, Indent;
};
/// It has a destructor, so it is returned through memory, as LLVM's is.
struct PreservedAnalyses {
  ~PreservedAnalyses() { asm(""); }
};

// NOLINTBEGIN(misc-use-internal-linkage): the compiler calls these.
void construct(void *, bool, bool, PrintPassOptions) asm(OLD_CONSTRUCTOR);
void construct(void *, void *, bool, bool, PrintPassOptions) asm(CONSTRUCTOR);
PreservedAnalyses runPasses(void *, void *, void *) asm(RUN_PASSES);
// NOLINTEND(misc-use-internal-linkage)

static constexpr PrintPassOptions OnlyPasses{.SkipAnalyses = true};

void construct(void *Self, bool Traces, bool VerifiesEach, PrintPassOptions) {
  call<void>(OLD_CONSTRUCTOR, Self, Traces || std::getenv(TraceVariable),
             wantsVerifyEach() || VerifiesEach, OnlyPasses);
}

void construct(void *Self, void *Context, bool Traces, bool VerifiesEach,
               PrintPassOptions) {
  call<void>(CONSTRUCTOR, Self, Context, Traces || std::getenv(TraceVariable),
             wantsVerifyEach() || VerifiesEach, OnlyPasses);
}

PreservedAnalyses runPasses(void *Self, void *Module, void *Analyses) {
  makeTwin(Module);
  if (const char *Number = std::getenv(StripVariable);
      Number && !IsMakingTwin) {
    ModuleToStrip = Module;
    ExecutionsLeft = std::strtol(Number, nullptr, 10) - 1;
  }
  // The code generator may be next.
  struct StripAtEnd {
    ~StripAtEnd() {
      if (ModuleToStrip && ExecutionsLeft == 0)
        stripNow();
    }
  } AtEnd;
  return call<PreservedAnalyses>(RUN_PASSES, Self, Module, Analyses);
}

} // namespace passblame::preload
