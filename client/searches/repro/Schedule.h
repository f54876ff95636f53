#ifndef PASSBLAME_CLIENT_SEARCHES_REPRO_SCHEDULE_H
#define PASSBLAME_CLIENT_SEARCHES_REPRO_SCHEDULE_H

#include "proto/job.pb.h"

#include <optional>
#include <vector>

namespace passblame {

/// The passes that llc runs, and the gaps between them. Gap N is before pass N.
class Schedule {
public:
  explicit Schedule(const v1::Report &Listed)
      : Passes(Listed.passes().begin(), Listed.passes().end()) {}

  size_t size() const { return Passes.size(); }
  const v1::ListedPass &operator[](size_t Index) const { return Passes[Index]; }
  bool isNamed(size_t Index) const {
    return Index < size() && Passes[Index].has_instance();
  }
  bool isInIR(size_t Gap) const {
    return Gap == 0 ? size() && !Passes[0].on_machine_code()
                    : !Passes[Gap - 1].on_machine_code();
  }

  std::optional<size_t> find(const v1::Finding &Finding) const {
    unsigned Occurrence = 0;
    for (size_t I = 0; I < size(); ++I)
      if (Passes[I].pass_label() == Finding.pass_label() &&
          (Finding.has_instance()
               ? isNamed(I) && Passes[I].instance() == Finding.instance()
               : ++Occurrence == std::max(Finding.occurrence(), 1U)))
        return I;
    return std::nullopt;
  }

  /// These set llc's -start-* or -stop-* option. They return false for a gap
  /// between two passes that have no names.
  bool startAt(size_t Gap, v1::Reproducer &Spec) const {
    return mark(Gap, /*PrefersNext=*/true, *Spec.mutable_start_before(),
                *Spec.mutable_start_after());
  }
  bool stopAt(size_t Gap, v1::Reproducer &Spec, bool PrefersNext) const {
    Spec.set_ends_in_ir(isInIR(Gap));
    return mark(Gap, PrefersNext, *Spec.mutable_stop_before(),
                *Spec.mutable_stop_after());
  }

private:
  bool mark(size_t Gap, bool PrefersNext, std::string &Before,
            std::string &After) const {
    bool UsesNext = isNamed(Gap) && (PrefersNext || !isNamed(Gap - 1));
    if (!UsesNext && !isNamed(Gap - 1))
      return false;
    const v1::ListedPass &Pass = Passes[UsesNext ? Gap : Gap - 1];
    std::string Name = Pass.pass();
    if (Pass.instance() > 0)
      Name += "," + std::to_string(Pass.instance());
    Before = UsesNext ? Name : "";
    After = UsesNext ? "" : Name;
    return true;
  }

  std::vector<v1::ListedPass> Passes;
};

} // namespace passblame

#endif
