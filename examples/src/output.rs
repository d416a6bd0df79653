//! Where results go.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use cantus::store::{is_standard_stream, write_whole_with};

fn is_same_file(a: &Path, b: &Path) -> bool {
    if a.is_file() && b.is_file() {
        same_file::is_same_file(a, b).unwrap_or(false)
    } else {
        std::path::absolute(a).ok() == std::path::absolute(b).ok()
    }
}

/// Refuses an output file that is an input or another output, and `-` for two inputs or for two outputs. Name each
/// input once.
pub fn protect_inputs(outputs: &[Option<&Path>], inputs: &[impl AsRef<Path>]) -> Result<()> {
    let (piped_inputs, mut taken): (Vec<&Path>, Vec<&Path>) =
        inputs.iter().map(AsRef::as_ref).partition(|input| is_standard_stream(input));
    if piped_inputs.len() > 1 {
        bail!("only one input can be - (standard input); name a file for the others");
    }
    let (piped_outputs, named_outputs): (Vec<&Path>, Vec<&Path>) =
        outputs.iter().flatten().partition(|output| is_standard_stream(output));
    if piped_outputs.len() > 1 {
        bail!("only one output can be - (standard output); name a file for the others");
    }
    for output in named_outputs {
        // Devices and pipes lose nothing by being named twice.
        let is_replaced = output.is_file() || !output.exists();
        if is_replaced && taken.iter().any(|other| is_same_file(other, output)) {
            bail!("{}: it is also an input or another output; choose another name", output.display());
        }
        taken.push(output);
    }
    Ok(())
}

/// Writes a result to a file, whole or not at all. With no file, or with `-`, it goes to standard output.
pub fn deliver(output: Option<&Path>, bytes: &[u8]) -> Result<()> {
    deliver_with(output, |out| out.write_all(bytes))
}

/// As [`deliver`], for a result that is written piece by piece.
pub fn deliver_with(
    output: Option<&Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let write_and_flush = |out: &mut dyn Write| match write(out).and_then(|()| out.flush()) {
        // A reader such as `head` has all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    };
    match output {
        Some(path) if !is_standard_stream(path) => Ok(write_whole_with(path, write_and_flush)?),
        _ => write_and_flush(&mut io::stdout().lock())
            .map_err(|error| anyhow!("standard output: {error}; check the free space")),
    }
}
