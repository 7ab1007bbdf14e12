#pragma once

#include "profile/builder.h"

namespace opscope {

/// Holds the tables that open a timeline export, all of them checked. Their strings, paths and stacks are interned
/// already, but it is left to the mapping to add the rest to the profile. An `OpId` in here is a position in `ops`.
/// Times count the export's ticks from `originPicos`.
struct ExportHeader {
    struct ExportedOp {
        Op op;
        std::vector<Input> inputs;
    };
    struct ExportedDevice {
        Device device;
        StringId rankName;
    };
    struct ExportedRecord {
        /// The step number is negative if the record has no step.
        std::int64_t stepNumber = -1;
        /// The time is negative if the record has none.
        Ticks time = -1;
        OpRecord record;
    };
    struct ExportedRank {
        Rank rank;
        std::vector<StatedRank::Step> steps;
    };
    struct ExportedThread {
        /// The id of the first of the threads that are one lane together.
        std::int64_t firstThread = 0;
        Lane lane;
    };
    /// Calls are given by their `opscope.id`, and streams by their thread's id and their number.
    struct ExportedWait {
        struct Stream {
            std::int64_t thread = 0;
            std::int64_t number = 0;
        };

        std::int64_t call = 0;
        std::int64_t eventRecord = -1;
        std::optional<Stream> waiting;
        std::optional<Stream> awaited;
    };
    struct ExportedPool {
        std::size_t device = 0;
        Counter counter;
        StringId reservedName;
    };

    std::string producer;
    std::string versions;
    std::optional<double> profiledStepMicros;
    Mean mean = Mean::PerStep;
    std::int64_t ticksPerMicro = 1;
    /// The origin is none in an export whose records have no times.
    std::optional<Wide> originPicos;
    /// Adding this offset to the export's times gives the producer's times.
    Wide epochPicos = 0;
    bool runsPython = false;
    bool hasAutogradThreads = false;
    /// Says whether the export states each slice's parent and launcher. Those of earlier releases do not.
    bool statesLinks = false;
    bool hasWholeSteps = false;
    bool lacksMemory = false;
    bool lacksStreams = false;
    bool hasLoss = false;
    bool isCapped = false;
    bool isWholeJob = false;
    StepSource stepSource;
    std::vector<ExportedOp> ops;
    std::vector<ExportedDevice> devices;
    std::vector<ExportedRecord> records;
    std::vector<SliceDetails> details;
    std::vector<ExportedRank> ranks;
    std::vector<ExportedThread> threads;
    std::vector<ExportedWait> waits;
    std::vector<ExportedPool> pools;
};

/// Parses `json`, the value of an export's member `opscope`. Returns none if the tables are damaged. Throws `FileError`
/// for a later version of the format.
std::optional<ExportHeader> parseExportHeader(ProfileBuilder& builder, const std::string& json);

} // namespace opscope
