import pytest

from popout import InputError
from popout.io.folders import scan
from popout.io.pairing import pair


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(names):
        for name in names.split():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()

    return make


def paired(*arguments, **options):
    return [f"{each.first}={each.second}" for each in pair(*arguments, **options)]


@pytest.mark.parametrize(
    "expected",
    [
        "i/a.JPG=m/a.png i/b.jpg=m/b_mask.png i/c.jpg=m/c_RC.png",
        "i/x/a.jpg=m/x/a.png i/y/a.jpg=m/y/a.png",
        "i/a.jpg=m/a_mask.png i/a_1.jpg=m/a_1_mask.png i/a_b.jpg=m/a_b.png",
        "i/a.jpg=m/a.jpg.png i/a.png=m/a.png.png",
        "i/1_training.tif=m/1_manual1.gif i/2_training.tif=m/2_manual1.gif",
        "i/v1.2.jpg=m/v1.2.png i/v1.3.jpg=m/v1.3.png",
        "i/caf\u00e9.jpg=m/cafe\u0301.png",
        "i/a_mask.png=m/a.png",
    ],
)
def test_two_folders(expected, files):
    files(expected.replace("=", " "))
    assert paired("i", "m") == expected.split()


def test_one_folder_with_both_kinds(files):
    expected = "d/1.jpg=d/1.png d/1_big.jpg=d/1_big.png d/2.png=d/2_mask.png d/3.tif=d/3.gif"
    files(expected.replace("=", " "))
    assert paired("d", "d") == expected.split()


def test_masks_in_a_subfolder_of_the_photos(files):
    files("i/a.jpg i/m/a.png")
    assert paired("i", "i/m") == ["i/a.jpg=i/m/a.png"]


def test_single_files(files):
    files("i/a.jpg i/b.jpg m/a.png m/b.png")
    assert paired("i/a.jpg", "m/b.png") == ["i/a.jpg=m/b.png"]
    assert paired("i/b.jpg", "m") == paired("i", "m/b.png") == ["i/b.jpg=m/b.png"]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("i/a.jpg i/b.jpg m/a.png", "i/b.jpg: has no partner"),
        ("i/a.jpg m/a.png m/b.png", "m/b.png: has no partner"),
        ("i/a.jpg m/a_2.png", "m/a_2.png: has no partner"),
        ("i/a.jpg m/a.png m/a_1.png", "m/a_1.png: has no partner"),
        ("i/cat_left.jpg m/cat_right.png", "m/cat_right.png: has no partner"),
        ("i/x/a.jpg m/y/a.png", "m/y/a.png: has no partner"),
        ("i/a.jpg m/a.png m/a_mask.png", "i/a.jpg: has two partners"),
        ("i/a.jpg i/a.bmp m/a.png", "m/a.png: has two partners"),
        ("i/a.jpg m/notes.pdf", "m: holds no pictures"),
        ("i/a.jpg", "m: No such file"),
    ],
)
def test_no_partner_or_two_is_named(names, message, files):
    files(names)
    with pytest.raises(InputError, match=message):
        pair("i", "m")


@pytest.mark.parametrize(
    "masks",
    [
        "m/a_object1.png m/a_object2.png",
        "m/a_0.png m/a_1.png",
        "m/a_cat_1.png m/a_dog_1.png",
        "m/a_mask.png m/a_mask_1.png",
        "m/a/1.png m/a/2.png",
    ],
)
def test_a_file_for_each_instance(masks, files):
    files(f"i/a.jpg i/b.jpg m/b.png {masks}")
    first, second = pair("i", "m")
    assert [path.as_posix() for path in first.labels.sources] == masks.split()
    assert second.labels.sources == (second.second,)


def test_a_file_for_each_class_needs_a_choice(files):
    files("i/a.jpg m/a_cat.png m/a_dog.png")
    with pytest.raises(InputError, match="cat, dog with --class"):
        pair("i", "m")
    assert [path.name for path in pair("i", "m", classes="Dog")[0].labels.sources] == ["a_dog.png"]


def test_spare_photos_can_be_allowed(files):
    files("i/a.jpg i/b.jpg m/a.png")
    assert paired("i", "m", allow_spare_first=True) == ["i/a.jpg=m/a.png"]


def test_a_scan_takes_visible_pictures_and_follows_links_once(files, tmp_path):
    files("d/b.HEIC d/a.jpg d/s/c.png d/.DS_Store d/._a.jpg d/Thumbs.db d/a.xmp d/a.pdf")
    files("d/.cache/x.jpg elsewhere/e.jpg")
    (tmp_path / "d/s/loop").symlink_to(tmp_path / "d")
    (tmp_path / "d/link").symlink_to(tmp_path / "elsewhere")
    found = [path.relative_to(tmp_path / "d").as_posix() for path in scan(tmp_path / "d")]
    assert found == ["a.jpg", "b.HEIC", "link/e.jpg", "s/c.png"]
