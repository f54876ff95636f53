#include "pipelines/linked/worker/Demangle.h"

#include "pipelines/linked/Text.h"
#include "pipelines/linked/worker/Child.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Demangle/Demangle.h"

#include <csignal>
#include <google/protobuf/wrappers.pb.h>
#include <map>
#include <sys/time.h>

using namespace llvm;

namespace passblame {

using Names = std::map<std::string, std::string>;

/// Demangles names in a child process. Returns \p End, or the name on which the
/// child crashed.
static Names::iterator demangleFrom(Names::iterator Next, Names::iterator End) {
  static CrashRecord Unused;
  google::protobuf::StringValue Readable;
  Child Helper(Unused, [&](const Socket &Job) {
    signal(SIGPROF, SIG_DFL);
    for (; Next != End; ++Next) {
      itimerval Limit = {.it_value = {.tv_usec = 200'000}};
      setitimer(ITIMER_PROF, &Limit, nullptr);
      std::string Whole = demangle(Next->first);
      Readable.set_value(Whole == Next->first ? "" : excerpt(Whole, 1));
      Job.send(Readable);
    }
  });
  for (; Helper.receive(Readable); ++Next)
    Next->second = Readable.value();
  Helper.reap();
  return Next;
}

static std::vector<std::string> functionsOf(const v1::Finding &Finding) {
  std::vector<std::string> All{Finding.function()};
  append_range(All, Finding.affected_functions());
  return All;
}

void demangleNames(google::protobuf::RepeatedPtrField<v1::Finding> &Findings) {
  Names Readable;
  for (const v1::Finding &Finding : Findings)
    for (const std::string &Name : functionsOf(Finding))
      // A mangled name contains one of these characters in every mangling
      // scheme.
      if (Name.find_first_of("_?.") != std::string::npos)
        Readable[Name];

  constexpr int MaxCrashes = 10;
  auto Next = Readable.begin();
  for (int Crashes = 0; Next != Readable.end() && Crashes < MaxCrashes;
       ++Crashes) {
    Next = demangleFrom(Next, Readable.end());
    // Skip the name that the child crashed on.
    if (Next != Readable.end())
      ++Next;
  }

  for (v1::Finding &Finding : Findings)
    for (const std::string &Name : functionsOf(Finding))
      if (!Readable[Name].empty())
        (*Finding.mutable_demangled())[Name] = Readable[Name];
}

} // namespace passblame
