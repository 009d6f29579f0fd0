"""What the porter accepts. Past a MAX_ it refuses; past the others it leaves values unresolved."""

MAX_SOURCE_SIZE = 8 << 20  # of one file: about 200,000 lines
MAX_TRACE_SIZE = 256 << 20
MAX_NESTING = 64  # of brackets, of #if and of macros
MAX_LEFT_OPEN = 1000  # statements that end inside a bracket
MAX_EXPANSION = 8 << 20  # characters that macros may produce in one file
PARSE_SECONDS, PARSE_SECONDS_PER_BYTE = 1.0, 8e-6  # of this thread's processor time: 30 times what code takes

CALLER_LEVELS = 3  # above a function that sets fog
CALLERS = 4  # of a function that is replayed from them, unless its fog depends on its parameters
CALL_DEPTH = 8
NODES = 10_000  # of syntax, in the calls that are followed from one function
HELPER_LINES = 40  # of a caller, or of a function that is followed for its values
VARIABLE_DEPTH = 3  # of globals that are set from other globals
SMALL_PROGRAM = 1 << 16  # characters. In a larger one, a condition on a global is open
FILES = 12  # that are searched for one name
WRITERS = 12  # functions that may set one global
CALLING_WAYS = 4  # of the fog, past which a function that sets it is replayed by itself
VALUE_WAYS = 12  # through a function, whose variables are kept apart
WAYS = 48  # and whose fog settings are
CHOICES = 32  # numbers that a run-time value is known to take
FACTS = 32  # conditions whose outcome each remembers
LIST_SIZE = 2048  # items and commas
