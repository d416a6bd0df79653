// Has the parsers of two lyric players read our TTML and enhanced LRC, and compares what they find with the JSON.
// Usage: node check_players.mjs PATH_TO_CANTUS_ALIGN

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";

import { TTMLParser } from "@applemusic-like-lyrics/ttml";
import { DOMParser } from "@xmldom/xmldom";
import { Lrc } from "lrc-kit";

/** @typedef {{ text: string, start: number, end: number }} Word */
/** @typedef {Word & { words: Word[], voice?: string, sung?: boolean }} Line */

const DEMO = new URL("../../examples/demo/", import.meta.url);
const SONG = fileURLToPath(new URL("song.mp3", DEMO));
// Two singers, and characters that are markup in one of the formats.
const LYRICS = readFileSync(new URL("lyrics.txt", DEMO), "utf8")
  .replace("Twinkle", "Ann: Twinkle")
  .replace("Up above the", "Bo: Up ab<ove [the]")
  .replace("sky.", '"s&y".');

const program = process.argv[2] ?? assert.fail("name the cantus-align program");

/** @param {string} format */
function align(format) {
  return execFileSync(program, [SONG, "-", "--format", format], { input: LYRICS, encoding: "utf8" });
}

/** @param {number} seconds */
function milliseconds(seconds) {
  return Math.round(seconds * 1000);
}

/**
 * Undoes the look-alike characters that stand for markup in LRC.
 * @param {string} text
 */
function plain(text) {
  return text.normalize("NFKC").replaceAll("\u2060", "").trim();
}

/** @param {Line[]} lines */
function checkTtml(lines) {
  const parsed = TTMLParser.parse(align("ttml"), { domParser: new DOMParser() });
  const found = parsed.lines.map((line) => ({
    text: line.text,
    voice: line.agentId && parsed.metadata.agents?.[line.agentId]?.name,
    times: [line.startTime, line.endTime],
    words: line.words?.map((word) => [word.text, word.startTime, word.endTime]),
  }));
  const expected = lines.map((line) => ({
    text: line.text,
    voice: line.voice,
    times: [milliseconds(line.start), milliseconds(line.end)],
    words: line.words.map((word) => [word.text, milliseconds(word.start), milliseconds(word.end)]),
  }));
  assert.deepEqual(found, expected);
}

/** @param {Line[]} lines */
function checkEnhancedLrc(lines) {
  const shown = Lrc.parse(align("elrc")).lyrics.filter((line) => line.content !== "");
  const found = shown.map((line) => ({
    text: plain(line.content),
    start: milliseconds(line.timestamp),
    words: line.wordTimestamps?.map((word) => [plain(word.content), milliseconds(word.timestamp)]),
  }));
  const expected = lines.map((line) => ({
    text: line.text,
    start: milliseconds(line.start),
    words: line.words.map((word) => [word.text, milliseconds(word.start)]),
  }));
  assert.deepEqual(found, expected);
}

/** @type {{ lines: Line[] }} */
const song = JSON.parse(align("json"));
const sung = song.lines.filter((line) => line.sung !== false);
assert.equal(sung.length, 6);
checkTtml(sung);
checkEnhancedLrc(sung);
process.stdout.write("players: 2 passed\n");
