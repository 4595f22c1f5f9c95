"""What each subject of the fuzzer starts from: the project's own files, and what it makes."""
import json
import re
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "fuzz"
VECTORS = ROOT / "tests" / "vectors"
TARGETS = ["abcore16", "6502", "rv32im", "ember", "eclair", "abcore16-fpga"]  # as in fuzz.c
FORMATS = ["bin", "prg", "sim65", "ihex", "srec", "readmemh", "readmemb", "coe", "mif", "logisim"]
PRIMES = ROOT / "examples" / "ssl" / "primes.ssl"


def files(*patterns):
    return [path.read_bytes() for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def examples_in_docs(language):
    return [block for page in files("docs/*.md")
            for block in re.findall(rb"```%b\b.*?\n(.*?)```" % language, page, re.S)]


def fixed_program():
    source = (Path(__file__).parent / "fuzz.c").read_text()
    literals = re.search(r'PROGRAM\[\] = (.*?");\n', source, re.S)[1]
    return "".join(json.loads(line) for line in literals.splitlines())


def written(command, *options):
    """What the command writes into the file `out`, for each target that it works for."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "P.ssl").write_text(fixed_program())
        return [Path(folder, "out").read_bytes() for target in TARGETS
                if not subprocess.run([BUILD / "corewright", command, "-t", target, *options],
                                      cwd=folder, capture_output=True).returncode]


def built(*options):
    return written("build", PRIMES, *options, "-o", "out")


def archived(member):
    header = b"%-16b%-12d%-6d%-6d%-8d%-10d`\n" % (b"T.o/", 0, 0, 0, 644, len(member))
    return b"!<arch>\n" + header + member


def objects():
    units = built("-c", "-g")
    return units + [archived(unit) for unit in units] + built("-g", "-f", "elf")


def ssa_modules():
    """Those of the docs, and what the C workloads come to."""
    translate = ('clang-22 --target=riscv32 -O1 -ffreestanding -emit-llvm -c -o - "$1" | '
                 '"$2" --address-bits=32 --compiled "$1"')
    return examples_in_docs(b"ssa") + [
        subprocess.check_output(["sh", "-c", translate, "sh", path, BUILD / "corewright-llvm"])
        for path in sorted(ROOT.glob("bench/workloads/*.c")) if path.name != "put-stdio.c"]


def traces():
    own = written("run", "P.ssl", "-O0", "--trace", "out")
    return ([trace[:2000] for trace in own] + [b"complete\n" + trace[:500] for trace in own]
            + [b"# mine\naddress,R0,_\n0,1,2\nram[1F]=2 out=1 stop=halt status=0\n3 R1=-\n"])


def debugger_sessions():
    return [session.replace("; ", "\n").encode() for session in (
        "break factorial if n > 1; run; bt full; up; down; info args; finish; p/x table[1] + 2",
        "start; watch table[2]; c; rc; who table[0]; info history; x/4xw &table; display i; n 3",
        "tbreak P.ssl:8; commands; p i; end; ignore 1 1; r; set var i = 2; info locals; until 9",
        "starti; si 5; rsi; ni; info registers; disassemble /r main,+4; p $pc; list 1,5; echo a\\n",
        "b *0; disable 1; condition 1 (char)1 ? 2 : -3; clear; ptype table; info line 3; help x")]


def conversation(messages):
    """In both of the forms that conversations.c takes."""
    bodies = [json.dumps(message, separators=(",", ":")).encode() for message in messages]
    return [b"\n".join(bodies),
            b"".join(b"Content-Length: %d\r\n\r\n%b" % (len(body), body) for body in bodies)]


def adapter_sessions():
    frame, scope = {"frameId": 0}, {"variablesReference": 1}
    memory = {"memoryReference": "0x0", "offset": 2}
    start = [("initialize", {"linesStartAt1": True}),
             ("launch", {"program": "P.ssl", "stopOnEntry": True, "options": ["-O0"]}),
             ("setBreakpoints", {"source": {"path": "/P.ssl"}, "breakpoints": [
                 {"line": 3, "condition": "n", "hitCondition": "2", "logMessage": ""}]}),
             ("configurationDone", {}), ("continue", {})]
    rests = [
        [("stackTrace", {"startFrame": 0, "levels": 9}), ("scopes", frame),
         ("variables", scope | {"start": 0, "count": 2}),
         ("setVariable", scope | {"name": "n", "value": "3"})],
        [("evaluate", frame | {"expression": "table", "context": "watch"}), ("variables", scope),
         ("evaluate", {"expression": "bt", "context": "repl"}),
         ("completions", {"text": "p ta", "column": 5})],
        [("readMemory", memory | {"count": 8}),
         ("disassemble", memory | {"instructionOffset": -2, "instructionCount": 4})],
        [("dataBreakpointInfo", {"name": "table[1]"}),
         ("setDataBreakpoints", {"breakpoints": [{"dataId": "table[1]"}]}),
         ("setFunctionBreakpoints", {"breakpoints": [{"name": "main"}]}),
         ("setInstructionBreakpoints", {"breakpoints": [{"instructionReference": "0x4"}]})],
        [(move, {"granularity": "instruction"}) for move in
         "next stepIn stepOut stepBack reverseContinue pause restart threads disconnect".split()]]
    return [seed for rest in rests for seed in conversation(
        {"seq": 1, "type": "request", "command": command, "arguments": arguments}
        for command, arguments in start + rest)]


def server_session(name, text):
    document = {"uri": f"file:///{name}", "version": 1}
    at = {"textDocument": document, "position": {"line": 2, "character": 9}}
    change = {"range": {"start": at["position"], "end": {"line": 2, "character": 10}}, "text": "é"}
    settings = {"includeFolders": ["."], "definitions": ["N=1"]}
    requests = [("textDocument/" + query, at)
                for query in ("hover", "definition", "completion", "semanticTokens/full")]
    notices = [("textDocument/didChange", {"textDocument": document, "contentChanges": [change]}),
               ("workspace/didChangeConfiguration", {"settings": {"corewright": settings}}),
               ("textDocument/didSave", at), ("textDocument/didClose", at)]
    return conversation([
        {"id": 1, "method": "initialize", "params": {"rootUri": "file:///"}},
        {"method": "textDocument/didOpen", "params": {"textDocument": document | {"text": text}}},
        *({"id": 2, "method": method, "params": given} for method, given in requests),
        *({"method": method, "params": given} for method, given in notices),
        {"id": 3, "method": "shutdown"}, {"method": "exit"}])


def server_sessions():
    texts = {"T.ssl": fixed_program(),
             "T.s": ".macro twice to\njmp to\njmp to\n.endm\nloop: twice loop\n",
             "T.isa": files("examples/golden/tiny.isa")[0].decode(),
             "T.jv": min(cores(), key=len).decode()}
    return [seed for name, text in texts.items() for seed in server_session(name, text)]


def cores():
    return [re.sub(rb"\b%b\b" % path.stem.encode(), b"T", path.read_bytes())
            for path in sorted(VECTORS.glob("javaverilog/*/*.jv"))]


EACH_TARGET = range(len(TARGETS))
EACH_OPTIMIZATION = range(3 * len(TARGETS))
EACH_FORMAT = range(16 * len(TARGETS))
EACH_FRAMING = [0, 1, 3, len(TARGETS), 3 * len(TARGETS)]

# Each has what gives its seeds, and the last bytes to try them with.
SUBJECTS = {
    "description": (lambda: files("targets/*.isa", "examples/*/*.isa", "tests/machines/**/*.isa")
                    + examples_in_docs(b"isa"), [0]),
    "assembly": (lambda: files("bench/rates/*.s", "tests/vectors/ember/*/*.s")[:30]
                 + examples_in_docs(b"asm") + built("-S"), EACH_TARGET),
    "ssl": (lambda: files("tests/vectors/abcore16/ssl*/*.ssl", "examples/ssl/*.ssl")
            + examples_in_docs(b"ssl"), EACH_OPTIMIZATION),
    "ssa": (ssa_modules, EACH_TARGET),
    "object": (objects, EACH_TARGET),
    "image": (lambda: [image for name in FORMATS for image in built("-f", name)[:2]], EACH_FORMAT),
    "javaverilog": (cores, [0]),
    "trace": (traces, EACH_TARGET),
    "debugger": (debugger_sessions, EACH_TARGET),
    "dap": (adapter_sessions, EACH_FRAMING),
    "lsp": (server_sessions, EACH_FRAMING),
}
