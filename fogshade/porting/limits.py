"""What the porter accepts. Past a MAX_ it refuses; past the others it leaves values unresolved."""

MAX_SOURCE_SIZE = 8 << 20  # of one file: about 200,000 lines
MAX_TRACE_SIZE = 256 << 20
MAX_NESTING = 64  # of brackets, of #if and of macros
MAX_LEFT_OPEN = 1000  # statements that end inside a bracket
MAX_EXPANSION = 8 << 20  # characters that macros may produce in one file
# Of this thread's processor time, which other work on the machine does not use up.
PARSE_SECONDS, PARSE_SECONDS_PER_BYTE = 1.0, 8e-6  # for each byte read so far: 30 times what code takes

CALLER_LEVELS = 3  # above a function that sets fog
CALL_DEPTH = 8
VARIABLE_DEPTH = 4  # of globals that are set from other globals
SMALL_PROGRAM = 1 << 16  # characters. In a larger one, a condition on a global that is no constant is open
CALLS = 24  # of one fog function that are followed from one caller; it is then replayed by itself
FILES = 12  # that are searched for one name
CALLERS = 4  # of a function that is replayed from them, unless its fog depends on its parameters
HELPER_LINES = 40  # of a caller, or of a function that is followed for its values
HELPER_STEPS = 200  # of such a function, or of one that sets a global
WRITERS = 8  # functions that may set one global
STEPS = 900  # statements replayed from one function, and one more for each 8 bytes of it
PATHS = 6  # ways through a function whose variables are kept apart
DEVICES = 48  # and whose settings are
STATEMENT_SIZE = 200  # syntax nodes, of a branch or a loop that is replayed though it sets no fog
FACTS = 32  # conditions whose outcome a path remembers
LOOP_PASSES = 32
ARRAY_SIZE = 1024  # elements
