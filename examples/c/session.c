// One reviewed session from C. Usage: session PROJECT
#include <loop_station.h>
#include <stdio.h>
#include <stdlib.h>

// Ends the program unless the call was done. The caller frees the answer.
static char *checked(loop_station_result result, char **answer) {
    if (result != LOOP_STATION_OK) {
        fprintf(stderr, "%s\n", *answer);
        exit(EXIT_FAILURE);
    }
    return *answer;
}

static void step(const loop_station *station, const char *command) {
    char *answer;
    loop_station_string_free(checked(loop_station_call(station, command, &answer), &answer));
}

static void print_value(const char *label, const char *json, const char *pointer) {
    char *value;
    printf("%s: %s\n", label, checked(loop_station_get(json, pointer, &value), &value));
    loop_station_string_free(value);
}

int main(int argc, char **argv) {
    loop_station *station;
    char *answer;
    checked(loop_station_at(argc > 1 ? argv[1] : "project", &station, &answer), &answer);

    step(station, "{\"op\": \"init\", \"goal\": \"Speed up the solver\", \"max_sessions\": 3,"
                  " \"evidence\": [\"time per solve\"], \"reviewers\": [\"REVIEWER\"]}");
    step(station, "{\"op\": \"start\", \"agent\": \"HARNESS\", \"axis\": \"tile size\"}");

    // Text from elsewhere is quoted, so that it stays text.
    char *report, command[256];
    checked(loop_station_quote("Tiles of 64 beat the \"auto\" setting.", &report), &report);
    snprintf(command, sizeof command,
             "{\"op\": \"submit\", \"agent\": \"HARNESS\", \"report\": %s, \"proposal\": \"Try 128.\"}",
             report);
    loop_station_string_free(report);
    step(station, command);
    step(station, "{\"op\": \"ready\", \"agent\": \"HARNESS\", \"analysis\": \"Three runs agree.\"}");

    const char *keep = "{\"op\": \"decide\", \"agent\": \"HARNESS\", \"decision\": \"keep\","
                       " \"reason\": \"It is faster.\"}";
    if (loop_station_call(station, keep, &answer) == LOOP_STATION_REFUSED) {
        print_value("before the review", answer, "/refused/code");
    }
    loop_station_string_free(answer);

    // The reviewer is usually another process, in any language.
    step(station, "{\"op\": \"review\", \"agent\": \"REVIEWER\", \"text\": \"The timings hold.\"}");
    step(station, "{\"op\": \"wait\", \"agent\": \"HARNESS\", \"timeout\": \"10m\"}");
    step(station, keep);

    checked(loop_station_call(station, "{\"op\": \"audit\"}", &answer), &answer);
    print_value("audit ok", answer, "/ok");
    loop_station_string_free(answer);
    loop_station_free(station);
    return EXIT_SUCCESS;
}
