"""Studies of a few rows, and look-alikes of the layouts that `mci import` knows."""

import io
import wave
import zlib

import numpy as np
import openpyxl

PEOPLE = "participant,diagnosis\nP1,MCI\nP2,NC\n"
RECORDINGS = "file,participant,task\na.txt,P1,fluency\nb.txt,P2,fluency\n"


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def small_study(root, people=PEOPLE, recordings=RECORDINGS, params="", files=()):
    data = {"participants.csv": people, "recordings.csv": recordings, "a.txt": "fig", "b.txt": "fox"}
    write(root / "data", {name: text for name, text in (data | dict(files)).items() if text is not None})
    return write(root, {"params.yaml": params})


def workbook(change=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    if change:
        change(book.worksheets[0])
    book.save(content := io.BytesIO())
    return content.getvalue()


def noise(seed, seconds=0.1, rate=16_000):
    """A WAV file that differs for each seed."""
    samples = np.random.default_rng(zlib.crc32(str(seed).encode())).integers(-99, 99, int(seconds * rate))
    with wave.open(content := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        sound.writeframes(samples.astype("<i2").tobytes())
    return content.getvalue()


def taukadial(root, train=2, test=2, pictures=3, sound=noise):
    """Odd numbers have MCI."""
    files, tables = (
        {},
        {
            "train/groundtruth.csv": "tkdname,age,sex,mmse,dx\n",
            "meta_test.csv": "tkdname;age;sex\n",
            "testgroundtruth.csv": "tkdname;mmse;dx\n",
        },
    )
    for number in range(train + test):
        person, score = f"{70 + number % 7},{'FM'[number // 2 % 2]}", "24,MCI" if number % 2 else "29,NC"
        for picture in range(1, pictures + 1):
            name = f"taukdial-{number:03}-{picture}.wav"
            files[f"{'train' if number < train else 'test'}/{name}"] = sound((number, picture))
            if number < train:
                tables["train/groundtruth.csv"] += f"{name},{person},{score}\n"
            else:
                tables["meta_test.csv"] += f"{name},{person}\n".replace(",", ";")
                tables["testgroundtruth.csv"] += f"{name},{score}\n".replace(",", ";")
    return write(root, files | tables)


def chat(words):
    return (
        "@UTF8\n@Begin\n@Languages:\teng\n@Participants:\tPAR Participant, INV Investigator\n"
        "@ID:\teng|Pitt|PAR|||||Participant|||\n@ID:\teng|Pitt|INV|||||Investigator|||\n"
        f"*INV:\ttell me what you see .\n*PAR:\t{words} .\n@End\n"
    )


def adress(root, people=4, sound=noise, words=lambda seed: "the boy is on the stool"):
    files = {f"train/{group}_meta_data.txt": "ID   ; age; gender ; mmse\n" for group in ("cc", "cd")}
    for number in range(people):
        group, score = ("cd", 18) if number % 2 else ("cc", 29 if number else "NA")
        files[f"train/{group}_meta_data.txt"] += f"S{number:03} ;  {60 + number};  male  ; {score}\n"
        files[f"train/Full_wave_enhanced_audio/{group}/S{number:03}.wav"] = sound((number, 1))
        files[f"train/transcription/{group}/S{number:03}.cha"] = chat(words((number, 1)))
        files[f"train/Normalised_audio-chunks/{group}/S{number:03}-1-0-900-1-0-900.wav"] = noise(number)
    return write(root, files)


def adresso(root, people=4, sound=noise):
    files = {"train/adresso-train-mmse-scores.csv": '"","adressfname","mmse","dx"\n'}
    for number in range(people):
        group, name = "ad" if number % 2 else "cn", f"adrso{number:03}"
        files["train/adresso-train-mmse-scores.csv"] += (
            f'"{number}","{name}",{29 - 9 * (number % 2)},"{group}"\n'
        )
        files[f"train/audio/{group}/{name}.wav"] = sound((number, 1))
        files[f"train/segmentation/{group}/{name}.csv"] = (
            '"","speaker","begin","end"\n"1","INV",0,200\n"2","PAR",200,9000\n'
        )
    return write(root, files)


def redcap(root, ids=("007", "008")):
    """Three event rows a person, in raw codes with a byte-order mark. Every second person has MCI."""
    export = "\ufeffpid,redcap_event_name,first_name,phone,age,sex,visit_date,cog_dx,moca_total\n"
    for number, person in enumerate(ids):
        export += (
            f'{person},enrolment_arm_1,Wilhelmina,"(415) 555-0199",{70 + number},{number // 2 % 2},,,\n'
            f"{person},visit_1_arm_1,,,,,2024-02-20,{number % 2 + 1},{28 - 6 * (number % 2)}\n"
            f"{person},call_arm_1,,,,,2024-06-01,,\n"
        )
    dictionary = (
        '"Variable / Field Name","Form Name","Choices, Calculations, OR Slider Labels"\n'
        'pid,intake,\nsex,intake,"0, Female | 1, Male"\ncog_dx,visit,"1, Normal | 2, MCI"\n'
    )
    write(root, {"Memory_DATA_2024.csv": export, "Memory_DataDictionary_2024.csv": dictionary})
    return root / "Memory_DATA_2024.csv"


def captions(guest):
    return (
        "WEBVTT\n\n1\n00:00:00.000 --> 00:00:00.200\nDr Okonkwo: Hello Wilhelmina.\n\n"
        f"2\n00:00:00.200 --> 00:00:09.000\n{guest}: Good morning.\n"
    )
