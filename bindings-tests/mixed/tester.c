// Tests each session against the closed form of a sum of squares.
#include <assert.h>
#include <loop_station.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The session to test, or 0 once the loop has ended.
static int await_session(const loop_station *station) {
    char *turn, *action, *session = NULL;
    const char *wait = "{\"op\": \"wait\", \"agent\": \"C\", \"role\": \"TESTER\"}";
    assert(loop_station_call(station, wait, &turn) == LOOP_STATION_OK);
    assert(loop_station_get(turn, "/action", &action) == LOOP_STATION_OK);
    if (strcmp(action, "review") == 0) {
        assert(loop_station_get(turn, "/session", &session) == LOOP_STATION_OK);
    }
    int number = session ? atoi(session) : 0;
    loop_station_string_free(turn);
    loop_station_string_free(action);
    loop_station_string_free(session);
    return number;
}

int main(void) {
    loop_station *station;
    assert(loop_station_open(".", &station, NULL) == LOOP_STATION_OK);
    for (int session; (session = await_session(station)) != 0;) {
        char text[160];
        long n, sum;
        snprintf(text, sizeof text, "sum-%d.txt", session);
        FILE *result = fopen(text, "r");
        assert(result && fscanf(result, "%ld %ld", &n, &sum) == 2);
        fclose(result);
        assert(sum == n * (n + 1) * (2 * n + 1) / 6);
        snprintf(text, sizeof text,
                 "{\"op\": \"review\", \"agent\": \"C\", \"session\": %d,"
                 " \"text\": \"The closed form gives %ld.\"}",
                 session, sum);
        assert(loop_station_call(station, text, NULL) == LOOP_STATION_OK);
    }
    loop_station_free(station);
    return 0;
}
