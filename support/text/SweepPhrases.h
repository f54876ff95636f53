// The phrases for sweeps and groups that both the terminal and the pages use.

#ifndef PASSBLAME_SUPPORT_TEXT_SWEEPPHRASES_H
#define PASSBLAME_SUPPORT_TEXT_SWEEPPHRASES_H

#include "support/text/Phrases.h"

namespace passblame {

/// Such as "2 new groups, 1 fixed".
std::string headline(const v1::SweepReport &Report);
/// Such as "instcombine breaks the verifier".
std::string headline(const v1::Group &Group);
/// Returns the group's symptom. If only kinds of metadata, such as !dbg, were
/// taken out of it, they are put back from the example.
std::string describeSymptom(const v1::Group &Group);
/// Whether only the baseline has the group.
bool isGone(const v1::Group &Group);
/// Such as "new" or "known". Empty when there is nothing to compare with.
std::string describeChange(const v1::Group &Group);
/// Such as "3 findings in 2 modules".
std::string describeCounts(const v1::Group &Group);
/// Says what has become of the entry, such as "has the group 3f9c21ab77e0".
std::string describe(const v1::Regression &Worse);
/// Returns the number of entries with each verdict, and the words for it.
std::vector<std::pair<uint32_t, const char *>>
countsByVerdict(const v1::Totals &Sums);
/// Such as "4 inputs, 8 entries: 7 clean, 1 skipped".
std::string describe(const v1::Totals &Sums);
/// Lists the sweep's ID, name, labels and time.
std::string describe(const v1::Sweep &Sweep);

/// Such as "verified after each pass". \p Reason is that of the entry.
std::string describe(v1::Coverage Coverage, const std::string &Reason);
/// For a build: a line for each way in which its files were checked.
std::vector<std::string> describeCoverage(const v1::SweepReport &Report);

/// Such as "commit=5be2 os=linux".
std::string labelsOf(const v1::Sweep &Sweep);

/// Such as "96 bytes".
std::string describeCost(const v1::PassCost &Cost);

/// Whether \p Sweep has run to its end, and has checked anything.
bool hasWholeResult(const v1::Sweep &Sweep);
/// Such as "complete", "did not finish" or "nothing was checked".
std::string describeState(const v1::Sweep &Sweep);

} // namespace passblame

#endif
