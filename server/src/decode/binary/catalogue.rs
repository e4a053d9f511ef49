//! The CRCs of Greg Cook's catalogue up to 64 bits, by their names and aliases.

use crc::Algorithm;

#[derive(Debug, PartialEq)]
pub struct CrcSpec {
    /// As in `CRC_16_IBM_3740`.
    constant: &'static str,
    pub aliases: &'static [&'static str],
    pub algorithm: Algorithm<u64>,
}

impl CrcSpec {
    /// As in `CRC-16/IBM-3740`.
    pub fn name(&self) -> String {
        self.constant
            .replace('_', "-")
            .replacen('-', "/", 2)
            .replacen('/', "-", 1)
    }

    pub fn is_called(&self, name: &str) -> bool {
        let mut names = self.aliases.iter().chain([&self.constant]);
        names.any(|own| is_same_name(own, name))
    }
}

/// Compares two names of checks. Case and punctuation do not count.
pub fn is_same_name(own: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes()
            .filter(u8::is_ascii_alphanumeric)
            .map(|byte| byte.to_ascii_uppercase())
    }
    letters(own).eq(letters(other))
}

/// One type holds them all, so that there is one routine for every width.
macro_rules! catalogue {
    ($($constant:ident $(| $alias:literal)*,)*) => {
        pub static CATALOGUE: &[CrcSpec] = &[$(CrcSpec {
            constant: stringify!($constant),
            aliases: &[$($alias),*],
            algorithm: Algorithm {
                width: crc::$constant.width,
                poly: crc::$constant.poly as u64,
                init: crc::$constant.init as u64,
                refin: crc::$constant.refin,
                refout: crc::$constant.refout,
                xorout: crc::$constant.xorout as u64,
                check: crc::$constant.check as u64,
                residue: crc::$constant.residue as u64,
            },
        }),*];
    };
}

catalogue! {
    CRC_3_GSM, CRC_3_ROHC, CRC_4_G_704 | "CRC-4/ITU", CRC_4_INTERLAKEN, CRC_5_EPC_C1G2 | "CRC-5/EPC",
    CRC_5_G_704 | "CRC-5/ITU", CRC_5_USB, CRC_6_CDMA2000_A, CRC_6_CDMA2000_B, CRC_6_DARC,
    CRC_6_G_704 | "CRC-6/ITU", CRC_6_GSM, CRC_7_MMC | "CRC-7", CRC_7_ROHC, CRC_7_UMTS, CRC_8_AUTOSAR,
    CRC_8_BLUETOOTH, CRC_8_CDMA2000, CRC_8_DARC, CRC_8_DVB_S2, CRC_8_GSM_A, CRC_8_GSM_B,
    CRC_8_HITAG, CRC_8_I_432_1 | "CRC-8/ITU", CRC_8_I_CODE, CRC_8_LTE,
    CRC_8_MAXIM_DOW | "CRC-8/MAXIM" | "DOW-CRC", CRC_8_MIFARE_MAD, CRC_8_NRSC_5, CRC_8_OPENSAFETY,
    CRC_8_ROHC, CRC_8_SAE_J1850, CRC_8_SMBUS | "CRC-8", CRC_8_TECH_3250 | "CRC-8/AES" | "CRC-8/EBU",
    CRC_8_WCDMA, CRC_10_ATM | "CRC-10" | "CRC-10/I-610", CRC_10_CDMA2000, CRC_10_GSM,
    CRC_11_FLEXRAY | "CRC-11", CRC_11_UMTS, CRC_12_CDMA2000, CRC_12_DECT | "CRC-12-X", CRC_12_GSM,
    CRC_12_UMTS | "CRC-12/3GPP", CRC_13_BBC, CRC_14_DARC, CRC_14_GSM, CRC_15_CAN | "CRC-15",
    CRC_15_MPT1327, CRC_16_ARC | "ARC" | "CRC-16/LHA" | "CRC-IBM" | "CRC-16" | "CRC-16/IBM",
    CRC_16_CDMA2000, CRC_16_CMS, CRC_16_DDS_110, CRC_16_DECT_R | "R-CRC-16",
    CRC_16_DECT_X | "X-CRC-16", CRC_16_DNP, CRC_16_EN_13757,
    CRC_16_GENIBUS | "CRC-16/DARC" | "CRC-16/EPC" | "CRC-16/EPC-C1G2" | "CRC-16/I-CODE", CRC_16_GSM,
    CRC_16_IBM_3740 | "CRC-16/AUTOSAR" | "CRC-16/CCITT-FALSE",
    CRC_16_IBM_SDLC | "CRC-16/ISO-HDLC" | "CRC-16/ISO-IEC-14443-3-B" | "CRC-16/X-25" | "CRC-B" | "X-25",
    CRC_16_ISO_IEC_14443_3_A | "CRC-A",
    CRC_16_KERMIT | "CRC-16/CCITT" | "CRC-16/CCITT-TRUE" | "CRC-16/V-41-LSB" | "CRC-CCITT" | "KERMIT" | "CRC-16/BLUETOOTH",
    CRC_16_LJ1200, CRC_16_M17, CRC_16_MAXIM_DOW | "CRC-16/MAXIM", CRC_16_MCRF4XX,
    CRC_16_MODBUS | "MODBUS", CRC_16_NRSC_5, CRC_16_OPENSAFETY_A, CRC_16_OPENSAFETY_B,
    CRC_16_PROFIBUS | "CRC-16/IEC-61158-2", CRC_16_RIELLO, CRC_16_SPI_FUJITSU | "CRC-16/AUG-CCITT",
    CRC_16_T10_DIF, CRC_16_TELEDISK, CRC_16_TMS37157,
    CRC_16_UMTS | "CRC-16/BUYPASS" | "CRC-16/VERIFONE", CRC_16_USB,
    CRC_16_XMODEM | "CRC-16/ACORN" | "CRC-16/LTE" | "CRC-16/V-41-MSB" | "XMODEM" | "ZMODEM", CRC_17_CAN_FD,
    CRC_21_CAN_FD, CRC_24_BLE, CRC_24_FLEXRAY_A, CRC_24_FLEXRAY_B, CRC_24_INTERLAKEN,
    CRC_24_LTE_A, CRC_24_LTE_B, CRC_24_OPENPGP | "CRC-24", CRC_24_OS_9, CRC_30_CDMA, CRC_31_PHILIPS,
    CRC_32_AIXM | "CRC-32Q", CRC_32_AUTOSAR, CRC_32_BASE91_D | "CRC-32D",
    CRC_32_BZIP2 | "CRC-32/AAL5" | "CRC-32/DECT-B" | "B-CRC-32", CRC_32_CD_ROM_EDC,
    CRC_32_CKSUM | "CKSUM" | "CRC-32/POSIX",
    CRC_32_ISCSI | "CRC-32/BASE91-C" | "CRC-32/CASTAGNOLI" | "CRC-32/INTERLAKEN" | "CRC-32C" | "CRC-32/NVME",
    CRC_32_ISO_HDLC | "CRC-32" | "CRC-32/ADCCP" | "CRC-32/V-42" | "CRC-32/XZ" | "PKZIP",
    CRC_32_JAMCRC | "JAMCRC", CRC_32_MEF, CRC_32_MPEG_2, CRC_32_XFER | "XFER", CRC_40_GSM,
    CRC_64_ECMA_182 | "CRC-64", CRC_64_GO_ISO, CRC_64_MS, CRC_64_NVME, CRC_64_REDIS, CRC_64_WE,
    CRC_64_XZ | "CRC-64/GO-ECMA",
}
